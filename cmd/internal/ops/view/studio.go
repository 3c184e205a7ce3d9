package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/studio"
	"github.com/walle/walle/spec"
)

const previewedRuns = 5

// Templates are the recipes that a new job can start from.
type Templates struct {
	Templates []studio.Template `json:"templates"`
}

// A Draft is a person's changes to a job's recipe, or to a template.
type Draft struct {
	Name     string            `json:"name"`
	Template string            `json:"template"` // only for a new job
	Digest   string            `json:"digest"`   // of the file, when it was opened
	Changes  map[string]string `json:"changes"`  // by field
}

// A Recipe is a job's recipe, opened for editing.
type Recipe struct {
	Kind   string `json:"kind"`
	Digest string `json:"digest"`
	studio.Form
	Preview
}

// A Preview is what saving a Draft would give.
type Preview struct {
	File string `json:"file"`
	studio.Preview
	Effect *Effect `json:"effect"` // null while there are problems
}

// An Effect is how a job would run.
type Effect struct {
	Upcoming  []Time   `json:"upcoming"` // its next slots, were it accepted and on
	Workspace string   `json:"workspace"`
	Ceilings  []string `json:"ceilings"` // all that can end a run, in words
}

// TemplatesOf lists the templates, which are the same for every site.
func TemplatesOf(*site.Site) Templates { return Templates{studio.Templates()} }

// Open reads the recipe that the Draft is about, without its changes.
func (d Draft) Open(s *site.Site) (*studio.Draft, error) {
	if d.Template != "" {
		all := studio.Templates()
		i := slices.IndexFunc(all, func(t studio.Template) bool { return t.ID == d.Template })
		if i < 0 {
			return nil, site.Missingf("there is no template named %q", d.Template)
		}
		return studio.Start(s.Set, all[i], d.Name)
	}
	subject, err := s.Subject(anyInstance(s, d.Name))
	name, _ := job.SplitInstance(d.Name)
	if err != nil {
		return nil, err
	}
	if subject.Job == nil || !slices.ContainsFunc(s.Set.Sources, func(src spec.Source) bool { return slices.Contains(src.Jobs, name) }) {
		return nil, site.Missingf("%s has no recipe in %s", d.Name, s.Set.Dir)
	}
	written := *subject.Job
	written.Name = name // every host's instance has the one recipe
	return studio.Open(s.Set, &written)
}

// RecipeOf opens a Draft's recipe. The form is that of the file, and the preview has the changes.
func RecipeOf(s *site.Site, d Draft) (Recipe, error) {
	opened, err := d.Open(s)
	if err != nil {
		return Recipe{}, err
	}
	v := Recipe{Kind: opened.Job.Kind, Digest: opened.File.Digest, Form: opened.Form()}
	preview, j := opened.Apply(d.Changes)
	if v.Preview = (Preview{File: opened.File.Path, Preview: preview}); j != nil {
		v.Effect = &Effect{slotsAhead(s, j), string(j.Workspace.Mode), ceilingsInWords(j)}
	}
	return v, nil
}

func slotsAhead(s *site.Site, j *spec.Job) []Time {
	times := []Time{}
	if j.Schedule.IsZero() {
		return times
	}
	r, _ := s.Record(j.Name) // a job that has never run has no slots behind it
	for _, at := range r.Slots.Upcoming(j, s.JitterSeed(), previewedRuns, s.Clock.Now()) {
		times = append(times, Time{at})
	}
	return times
}

func ceilingsInWords(j *spec.Job) []string {
	all := []string{}
	add := func(when bool, format string, args ...any) {
		if when {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	add(j.Budget == nil && j.Timeout > 0, "`timeout`, after %.0f seconds", j.Timeout.Seconds())
	add(j.Budget != nil, "`max_wall_s`, after %.0f seconds", j.Timeout.Seconds())
	if b := j.Budget; b != nil {
		add(true, "`max_model_tokens`, at %d tokens", b.MaxModelTokens)
		add(true, "`max_cost_usd`, at $%v", b.MaxCostUSD)
		add(true, "`max_actions`, at %d tool calls", b.MaxActions)
		add(b.MaxTurns > 0, "`max_turns`, at %d model turns; it is set in the file, and a save keeps it", b.MaxTurns)
		add(b.Pool.MaxCostUSDPerDay > 0, "the pool of %s, at $%v a day for all its jobs", b.Name, b.Pool.MaxCostUSDPerDay)
		add(b.Pool.MaxCostUSDPerMonth > 0, "the pool of %s, at $%v a month for all its jobs", b.Name, b.Pool.MaxCostUSDPerMonth)
	}
	if j.Agent != nil {
		add(true, "`stall_after`, which stops a model that is silent for %.0f seconds", j.Agent.StallAfter.Seconds())
	}
	for _, p := range j.Phases {
		if f := p.Fix; f != nil {
			add(true, "the limits of %s: `max_attempts` %d, `max_lines` %d and `max_files` %d", cmp.Or(p.Name, "the fix"), f.MaxAttempts, f.MaxLines, f.MaxFiles)
		}
	}
	return all
}

// A PolicyDraft is a person's changes to the Policy.
type PolicyDraft struct {
	Digest  string              `json:"digest"` // empty if there was no Policy
	Default string              `json:"default"`
	Changes []studio.RuleChange `json:"changes"`
}

// A PolicyRecipe is the Policy, opened for editing.
type PolicyRecipe struct {
	File   string `json:"file"`
	Digest string `json:"digest"`
	studio.PolicyForm
	studio.Preview
}

// PolicyRecipeOf is RecipeOf for the Policy.
func PolicyRecipeOf(s *site.Site, d PolicyDraft) (PolicyRecipe, error) {
	opened, err := studio.OpenPolicy(s.Set)
	if err != nil {
		return PolicyRecipe{}, err
	}
	v := PolicyRecipe{File: opened.File.Path, Digest: opened.File.Digest, PolicyForm: opened.Form()}
	v.Preview = opened.Apply(d.Default, d.Changes)
	return v, nil
}
