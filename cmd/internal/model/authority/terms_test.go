package authority

import (
	"reflect"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

// exempt gives the fields of a Job that are not terms, and why.
var exempt = map[string]string{
	"Name":               "an acceptance is stored under it",
	"Kind":               "it only chooses defaults",
	"Description":        "it changes nothing",
	"File":               "a recipe may move",
	"Origin":             "a recipe folder may move",
	"Line":               "a recipe may move",
	"Problems":           "an invalid job does not run",
	"Enabled":            "switching off needs no acceptance",
	"Deprecated":         "switching off needs no acceptance",
	"RequireAcceptance":  "it says whether terms apply",
	"IfInterrupted":      "each phase carries its own",
	"Pin":                "its files are passed to Terms",
	"Agent.Policy":       "it is the folder's, and only narrows what the accepted permissions allow",
	"Trigger.Webhook":    "it has no content",
	"Trigger.File.Every": "a file is looked at on every tick",
}

func prompted() *spec.Job {
	j := scheduled()
	j.Phases[0].Run, j.Phases[0].Prompt = spec.Command{}, "Update the dependencies."
	j.Permissions.Tools, j.Budget.Pool = []string{"Read"}, spec.Pool{MaxCostUSDPerDay: 20, MaxCostUSDPerMonth: 200}
	j.Agent = &spec.Agent{StallAfter: time.Minute, Routes: []spec.Route{
		{Model: "large", Provider: spec.Provider{Name: "own", Type: spec.CommandProvider, Command: spec.Command{Script: "./agent"}}},
		{Model: "small", Provider: spec.Provider{Name: "codex", Type: spec.CodexCLI, Command: spec.Command{Argv: []string{"codex"}}}},
	}}
	return j
}

func fixing() *spec.Job {
	j := scheduled()
	script, list := spec.Command{Script: "./check"}, spec.Command{Argv: []string{"check"}}
	fix := func(c spec.Command) *spec.Fix {
		return &spec.Fix{Check: spec.Check{Verify: c}, Hook: c, Setup: c, Tracks: []spec.Track{{Name: "api", Check: spec.Check{Verify: c}}}}
	}
	j.Phases = []spec.Phase{{Fix: fix(script)}, {Fix: fix(list)}}
	return j
}

// A key that is added to recipes fails this test until it is a term or is exempt.
func TestEveryFieldOfAJobIsATerm(t *testing.T) {
	noticed := map[string]bool{}
	for _, sample := range append(samples(), prompted, fixing) {
		j := sample()
		accepted := Accept(terms(j), time.Time{})
		eachField(reflect.ValueOf(j).Elem(), "", func(path string, v reflect.Value) {
			was := reflect.ValueOf(v.Interface())
			alter(v)
			noticed[path] = noticed[path] || accepted.Objection(terms(j)) != ""
			v.Set(was)
		})
	}
	for path, ok := range noticed {
		if !ok {
			t.Errorf("a change to %s needs no acceptance", path)
		}
	}
}

// eachField visits the values under v. Where a sample has none, it visits blank
// ones that belong to no job, so that a field which no sample sets is reported.
func eachField(v reflect.Value, path string, visit func(string, reflect.Value)) {
	switch t := v.Type(); {
	case exempt[path] != "":
	case t.Kind() == reflect.Pointer && v.IsNil(), t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct && v.Len() == 0:
		eachField(reflect.New(t.Elem()).Elem(), path, visit)
	case t.Kind() == reflect.Pointer:
		eachField(v.Elem(), path, visit)
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct:
		for i := range v.Len() {
			eachField(v.Index(i), path, visit)
		}
	case t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]() && t != reflect.TypeFor[spec.Schedule]():
		if path != "" {
			path += "."
		}
		for i := range t.NumField() {
			if t.Field(i).Name != "_" {
				eachField(v.Field(i), path+t.Field(i).Name, visit)
			}
		}
	default:
		visit(path, v)
	}
}

// alter changes v, upwards if it is a number, since a limit may be lowered freely.
func alter(v reflect.Value) {
	switch t := v.Type(); {
	case t == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1, 0)))
	case t == reflect.TypeFor[spec.Schedule]():
		v.Set(reflect.ValueOf(schedule("every 1m", "UTC")))
	case t.Kind() == reflect.Bool:
		v.SetBool(!v.Bool())
	case t.Kind() == reflect.String:
		v.SetString(v.String() + "x")
	case t.Kind() == reflect.Slice:
		v.Set(reflect.Append(v, reflect.Zero(t.Elem())))
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(reflect.Zero(t.Key()), reflect.Zero(t.Elem()))
	case v.CanFloat():
		v.SetFloat(v.Float() + 1)
	default:
		v.SetInt(v.Int() + 1)
	}
}
