package tick

import (
	"context"
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// recordSettings keeps the Settings in force, and raises the problems that no job owns.
func (t *tick) recordSettings(set *spec.Set) {
	byFile := map[string][]spec.Problem{}
	for _, p := range job.Unowned(set) {
		byFile[p.File] = append(byFile[p.File], p)
	}
	conditions := map[string]event.Condition{}
	for file, problems := range byFile {
		conditions[invalidID(file)] = invalid(job.Describe(problems))
	}
	common := map[string]event.Condition{}
	if n, _ := t.Ledger.CountDead(); n > 0 {
		common[ledger.DeadLettersID] = event.Condition{
			Type: event.DeadLetters, Message: "a channel never took some alerts", Next: "walle doctor", Inbox: true, Quiet: true,
		}
	}
	t.trouble(t.Ledger.KeepSettings(set.Settings))
	t.setOwn(conditions, common)
}

func invalidID(path string) string { return event.Self + ".invalid-" + job.Digest(path)[:8] }

func invalid(message string) event.Condition {
	return event.Condition{Type: event.InvalidRecipe, Message: message, Next: "walle validate", Inbox: true}
}

// withoutRecipes tells a person that the whole folder is out of reach, as when
// its disk is not mounted. No job is taken to have been removed.
func (t *tick) withoutRecipes(ctx context.Context, lastValid spec.Settings, cause error) {
	t.setOwn(map[string]event.Condition{invalidID(t.Recipes): invalid(cause.Error() + "; no job is running")}, nil)
	t.report.Settings = lastValid
	t.beat.Do(func() {}) // it is withheld
	t.finish(ctx)
}

// reportJump tells of a clock that went back, and alerts if by more than a slot.
// One that went forward cannot be told from a machine that slept.
func (t *tick) reportJump(lastTick time.Time) {
	if !job.ClockWentBack(lastTick, t.Ledger.Clock.Now()) {
		return
	}
	t.trouble(t.Ledger.StepSystem(func(s *ledger.System, now time.Time) {
		s.Post(event.Owner{}, event.Event{Alert: lastTick.Sub(now) > time.Minute, Notice: event.Notice{
			Type: event.ClockJump,
			Message: fmt.Sprintf("the clock went back by %s, from %s to %s; jobs go on from here, and no slot that ran will run again",
				words.About(lastTick.Sub(now)), words.Time(lastTick), words.Time(now)),
		}}, now)
	}))
}
