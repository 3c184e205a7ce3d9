package main

import (
	"cmp"
	"encoding/json"
	"go/ast"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/internal/toolrule"
	"github.com/walle/walle/schemas"
)

func eachCommand(parent string, commands []command, visit func(path string, c command)) {
	for _, c := range commands {
		visit(parent+" "+c.name, c)
		eachCommand(parent+" "+c.name, c.subs, visit)
	}
}

func commandFacts(_ *testing.T, _ *source, f facts) {
	f.add("exit code: %d failed", exitFailed)
	f.add("exit code: %d bad usage", exitUsage)
	f.add("exit code: %d refused", exitRefused)
	flagFacts(f, "every command", commonFlags())
	for _, word := range []string{"--version", "-v", "version", "--help", "-h", "help"} {
		if l := parseLine([]string{word}); l.version || l.help {
			f.add("walle %s: exists", word)
		}
	}
	eachCommand("walle", allCommands(), func(path string, c command) {
		f.add("%s: exists", path)
		flagFacts(f, path, c.ownFlags())
		for _, name := range c.bare {
			f.add("%s: --%s works with no value", path, name)
		}
		for count, words := range []string{"no arguments", "1 argument", "2 arguments", "3 arguments"} {
			if c.checkArgs(path, make([]string, count)) == nil {
				f.add("%s: takes %s", path, words)
			}
		}
	})
}

func flagFacts(f facts, path string, flags []cli.Flag) {
	for _, flag := range flags {
		kind := strings.ToLower(strings.TrimSuffix(reflect.TypeOf(flag).Elem().Name(), "Flag"))
		if generic, ok := flag.(*cli.GenericFlag); ok && reflect.TypeOf(generic.Value) == reflect.TypeFor[*texts]() {
			kind = "string, repeated"
		}
		for _, name := range flag.Names() {
			f.add("%s: %s%s %s", path, "--"[:min(2, len(name))], name, kind)
		}
		for _, variable := range flag.(cli.DocGenerationFlag).GetEnvVars() {
			f.add("%s: --%s is also $%s", path, flag.Names()[0], variable)
		}
	}
}

// outputFacts are those of what commands print, and of what walle hands to a user's programs.
func outputFacts(t *testing.T, s *source, f facts) {
	groups, printed := s.lookUp(t, "cmd/walle", "groups"), map[string]bool{"walle schema": true} // which prints a schema as it is
	follow := func(o types.Object) bool {                                                        // one that only describes a command is named for its example, and is not run
		return within("cmd/walle")(o) && o != groups && !strings.HasSuffix(typeName(o.Type()), ") main.command")
	}
	f.shape("walle --version", s.lookUp(t, "cmd/walle", "build").Type())
	s.commandsIn(s.bodies[groups], "walle", "", func(path string, run ast.Expr) {
		s.reach(run, follow, func(n ast.Node) {
			if name, args := s.call(n); name == "show" {
				printed[path] = true
				f.shape(path, s.TypeOf(args[1]))
			}
		})
	})
	eachCommand("walle", allCommands(), func(path string, c command) {
		if c.json && !printed[path] {
			t.Errorf("%s takes --json, but was not seen to call show", path)
		}
	})
	for subject, at := range map[string][2]string{
		"an alert":                 {"engine/channel", "Message"},
		"$WALLE_FEEDBACK":          {"agent/fix", "feedback"},
		"a question to a verifier": {"agent/warden", "brief"},
		"$WALLE_EVENT":             {"engine/keeper", "eventFile"},
	} {
		f.shape(subject, s.lookUp(t, "cmd/internal/"+at[0], at[1]).Type())
	}
}

// commandsIn finds the commands that a node describes. A function that describes
// several is given each one's name, as the last word of its first argument.
func (s *source) commandsIn(in ast.Node, parent, given string, found func(path string, run ast.Expr)) {
	ast.Inspect(in, func(n ast.Node) bool {
		if fields := s.literal(n, "main.command"); fields != nil {
			path := parent + " " + cmp.Or(s.text(fields["name"]), given[strings.LastIndex(given, " ")+1:])
			if fields["run"] != nil {
				found(path, fields["run"])
			}
			if fields["subs"] != nil {
				s.commandsIn(fields["subs"], path, "", found)
			}
			return false
		}
		if call, ok := n.(*ast.CallExpr); ok && s.bodies[s.used(call.Fun)] != nil && strings.HasSuffix(typeName(s.TypeOf(call)), "main.command") {
			s.commandsIn(s.bodies[s.used(call.Fun)], parent, s.text(append(slices.Clip(call.Args), nil)[0]), found)
		}
		return true
	})
}

// A keySchema is the part of JSON Schema that walle's own schemas use to give a shape.
type keySchema struct {
	Type       json.RawMessage
	Enum       []json.RawMessage
	Required   []string
	Properties map[string]keySchema
	Items      *keySchema
	Each       json.RawMessage `json:"additionalProperties"`
}

func recipeFacts(t *testing.T, _ *source, f facts) {
	for _, kind := range schemas.Kinds() {
		text, _ := schemas.Recipe(kind)
		decodeAs[keySchema](t, text).addFacts(t, f, kind+": ")
	}
	for _, id := range toolrule.BlocklistIDs() {
		f.add("the blocklist has %s", id)
	}
}

func (s keySchema) addFacts(t *testing.T, f facts, path string) {
	for _, kind := range regexp.MustCompile(`\w+`).FindAllString(string(s.Type), -1) {
		f.add("%s takes %s", strings.TrimSpace(path), kind)
	}
	for _, value := range s.Enum {
		f.add("%s takes the value %s", path, value)
	}
	if len(s.Properties) > 0 {
		f.add("%s requires only %v", strings.TrimSpace(path), slices.Sorted(slices.Values(s.Required)))
	}
	for key, inner := range s.Properties {
		inner.addFacts(t, f, path+"."+key)
	}
	if s.Items != nil {
		s.Items.addFacts(t, f, path+"[]")
	}
	if strings.HasPrefix(string(s.Each), "{") {
		decodeAs[keySchema](t, s.Each).addFacts(t, f, path+".*")
	}
}

func decodeAs[V any](t *testing.T, text []byte) (v V) {
	t.Helper()
	if err := json.Unmarshal(text, &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

// variableFacts names each variable that walle gives to jobs, hooks and channels, or reads.
func variableFacts(_ *testing.T, s *source, f facts) {
	betweenWalles := []string{"WALLE_DETACHED", "WALLE_FAULTS", "WALLE_INSTALL_TEST", "WALLE_SHADOW_LEADER", "WALLE_SOCKET", "WALLE_WEB_SOCKET"}
	variable := regexp.MustCompile(`^((?:WALLE|EIDOLONS|ECL_HMAC)_[A-Z_]*[A-Z])(?:=|$)`)
	for path := range s.packages {
		if strings.HasPrefix(path, "cmd/internal/ops/resilience") { // it names them only to test walle
			continue
		}
		s.inspect(path, func(n ast.Node) {
			if found := variable.FindStringSubmatch(s.text(n)); found != nil && !slices.Contains(betweenWalles, found[1]) {
				f.add("%s", found[1])
			}
		})
	}
}

func metricFacts(_ *testing.T, s *source, f facts) {
	local := func(o types.Object) bool { _, ok := o.(*types.Var); return ok }
	s.inspect("cmd/internal/ops/view", func(n ast.Node) {
		sample, ok := n.(*ast.CallExpr)
		if !ok {
			return
		}
		method, ok := sample.Fun.(*ast.SelectorExpr)
		if !ok || s.TypeOf(method.X) == nil || typeName(s.TypeOf(method.X)) != "*view.Metric" {
			return
		}
		var family string
		var labels []string
		s.reach(sample, local, func(n ast.Node) {
			if name, args := s.call(n); name == "gauge" {
				family = s.text(args[0]) + " gauge"
			} else if name == "family" {
				family = s.text(args[0]) + " " + s.text(args[1])
			} else if label := s.literal(n, "view.Label"); label != nil {
				labels = append(labels, s.text(label["Name"]))
			}
		})
		if slices.Sort(labels); family != "" {
			f.add("walle_%s {%s}", family, strings.Join(labels, ", "))
		}
	})
}
