package view

import (
	"fmt"
	"strings"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

// A Summary is a run in brief.
type Summary struct {
	Completion Completion `json:"completion"`
}

// The statuses of a run that succeeded. Any other run's is its own.
const (
	Verified = "verified" // on a proof that walle itself ran
	Accepted = "accepted" // on the job's word alone
)

// A Completion says whether a run's work is done, and how that is known.
type Completion struct {
	Status     string         `json:"status"`
	Summary    string         `json:"summary"`
	Evidence   []run.Evidence `json:"evidence"`
	Artifacts  []run.Artifact `json:"artifacts"`
	NextAction *string        `json:"next_action"`
}

func completion(r run.Run, review *Review) Completion {
	c := Completion{Status: string(r.Status), Summary: r.Error, Evidence: List(r.Evidence()), Artifacts: []run.Artifact{}}
	for _, p := range r.Phases {
		c.Artifacts = append(c.Artifacts, p.Artifacts...)
	}
	switch {
	case r.Status == run.Succeeded && len(c.Evidence) == 0:
		c.Status, c.Summary = Accepted, "done, unproven"
	case r.Status == run.Succeeded:
		c.Status, c.Summary = Verified, "done, with "+words.Count(len(c.Evidence), "proof")
		if unproven := r.Unproven(); unproven > 0 {
			c.Summary += fmt.Sprintf("; %s had none", words.Count(unproven, "phase"))
		}
	case r.Status == run.Running:
		c.Summary, c.NextAction = "still running", Maybe("walle logs "+r.ID()+" -f")
	case r.Status == run.NeedsYou && review == nil:
		c.NextAction = Maybe("walle recovery show " + r.ID())
	case r.Status == run.Failed || r.Status == run.NeedsSetup:
		c.NextAction = Maybe("walle logs " + r.ID())
	}
	if changes := Or(r.Agent).Changes; len(changes) > 0 && r.Status == run.Succeeded {
		c.Summary += "; it " + words.Line(strings.Join(changes, ", "), 300)
	}
	return c
}
