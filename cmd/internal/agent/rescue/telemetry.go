package rescue

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/rescue/pattern"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/channel"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/ledger"
)

const (
	telemetryKey = learned.Folder + "/telemetry"
	maxEvents    = 100
)

// What an event says of a rule that failed no check.
const (
	passed      pattern.Check = "passed"
	notProposed pattern.Check = "not_proposed"
)

// An event tells how one refinement went. Every string in it is one of walle's own
// words, so nothing from a screen or a model can get in.
type event struct {
	Name       string             `json:"event"`
	At         time.Time          `json:"at"`
	Provider   string             `json:"provider"`
	Source     string             `json:"source"`
	Reason     string             `json:"gate_reason"`
	MissType   *learned.Diagnosis `json:"miss_type"` // the model's opinion
	Confidence *float64           `json:"confidence"`
	Validation pattern.Check      `json:"validation"`
	Outcome    learned.Outcome    `json:"outcome"`
	Rule       struct {
		Opening  part `json:"opening"`
		Command  part `json:"command"`
		Question part `json:"question"`
		Yes      part `json:"yes"`
	} `json:"rule"`
}

type part struct {
	Proposed bool   `json:"proposed"`
	Shape    string `json:"shape"`
}

type telemetry struct {
	Events []event `json:"events"` // oldest first
}

func newEvent(miss screen.Miss) event {
	provider := miss.Provider
	if !screen.Knows(provider) { // it is then named after a program
		provider = "other"
	}
	return event{Name: "approval_ai_refinement", Provider: provider, Source: warden.FromShadow, Reason: miss.Reason, Validation: notProposed}
}

func (e *event) describe(r reply) {
	if slices.Contains([]learned.Diagnosis{learned.NewProviderPattern, learned.StructuralGateMiss, learned.ParserBug, learned.Race}, r.MissType) {
		e.MissType = &r.MissType
	}
	if r.Confidence != nil { // rounded, as digits could spell something too
		e.Confidence = new(math.Round(min(max(*r.Confidence, 0), 1)*100) / 100)
	}
	if r.Rule != nil {
		of := func(expr string) part { return part{expr != "", pattern.Shape(expr)} }
		e.Rule.Opening, e.Rule.Command, e.Rule.Question, e.Rule.Yes = of(r.Rule.Opening), of(r.Rule.Command), of(r.Rule.Question), of(r.Rule.Yes)
	}
}

// report keeps an event, and sends it once if the Policy says where.
func (r *Rescuer) report(ctx context.Context, e event) {
	e.At = r.ledger.Clock.Now().UTC().Truncate(time.Second)
	r.warn(ledger.Update(r.ledger, telemetryKey, func(t *telemetry, _ bool) error {
		t.Events = append(t.Events[max(0, len(t.Events)-maxEvents+1):], e)
		return nil
	}))
	if !environ.Given(r.policy.Telemetry) {
		return
	}
	// The approval may have been the CLI's last act.
	env := channel.LoadEnv(r.settings)
	env.Timeout = 3 * time.Second
	if err := channel.Post(context.WithoutCancel(ctx), r.policy.Telemetry, env, e); err != nil {
		r.warn(fmt.Errorf("a telemetry event was not sent: %w", err))
	}
}
