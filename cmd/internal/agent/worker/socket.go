package worker

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/state/live"
)

const (
	// nudgeAt is the turn at which an agent with no turn cap is asked to converge.
	nudgeAt  = 50
	nudge    = "You have taken many turns. Stop exploring: finish what you have, commit it if this is a repository, and report."
	maxNotes = 20
	maxNote  = 500
)

// A Request is what one of a run's processes asks of its keeper. One field is set.
type Request struct {
	Tool  *hook.Call `json:"tool,omitempty"`
	Note  string     `json:"note,omitempty"`
	Spawn *Task      `json:"spawn,omitempty"`
}

// A Reply allows a request, or gives the reason why not.
type Reply = hook.Verdict

func refuse(format string, args ...any) Reply { return Reply{Reason: fmt.Sprintf(format, args...)} }

// hook is the command that a CLI runs before each tool call. The socket is an
// argument, since a CLI may not pass its environment on.
func (w *worker) hook() []string {
	self, _ := proc.Executable() // if there is none the hook cannot run, which denies every call
	return []string{strings.Replace(self, "/proc/self/", fmt.Sprintf("/proc/%d/", os.Getpid()), 1), "gate", "hook", "--socket", w.socket.Path}
}

func (w *worker) answer(ctx context.Context, r Request) Reply {
	switch {
	case r.Tool != nil:
		return w.toolCall(ctx, *r.Tool)
	case r.Spawn != nil:
		return w.delegate(*r.Spawn)
	case strings.TrimSpace(r.Note) == "":
		return refuse("the note is empty")
	}
	if err := w.update(func(a *run.Agent) {
		a.Notes = append(a.Notes[max(0, len(a.Notes)-maxNotes+1):len(a.Notes):len(a.Notes)], words.Line(w.Masker.String(r.Note), maxNote))
	}); err != nil {
		return refuse("%v", err)
	}
	return Reply{Allow: true}
}

// toolCall allows a call only once it is counted and that count is durable.
func (w *worker) toolCall(ctx context.Context, call hook.Call) Reply {
	if err := w.Proceed(ctx); err != nil || ctx.Err() != nil {
		return Reply{Stop: true, Reason: "this run has been stopped"}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	l := w.launch
	if l == nil {
		return refuse("no agent of this run is at work")
	}
	l.touch()
	if call.Root = w.Dir; !hook.Allowed(w.job.Permissions.Tools, call) {
		return refuse("this job may use only these tools: %s", strings.Join(w.job.Permissions.Tools, ", "))
	}
	if !hook.Allowed(provider.Request{Plan: w.job.Agent.Plan}.Grant(), call) {
		return refuse("this job only plans, and may change nothing")
	}
	// The call needs an action, and the model a further turn to see its result.
	if l.cross(budget.Crossed(*w.job.Budget, w.used().Plus(run.Usage{Actions: new(1), Turns: new(1)}))); l.ceiling != "" {
		return Reply{Stop: true, Reason: "this run is over its budget: " + l.why}
	}
	advice := w.advice()
	if advice != "" && !call.TakesContext() {
		return refuse("%s\nThis call was not run, so that you would see that. Repeat it if it is still wanted.", advice)
	}
	l.actions++
	a := &w.agent.Attempts[len(w.agent.Attempts)-1]
	if a.Acted, a.Usage.Actions = true, new(l.actions); w.save() != nil {
		return refuse("walle could not record this call, so it was not run")
	}
	return Reply{Allow: true, Context: advice}
}

// advice returns what the agent has yet to hear. The caller holds mu.
func (w *worker) advice() string {
	var lines []string
	steer, _ := w.session.Take(live.Steer) // if it cannot be taken now, the next call takes it
	w.told(steer)
	for _, text := range steer {
		lines = append(lines, "The person who runs this job says: "+text)
	}
	used := w.used()
	turns := used.Turns
	if turns == nil {
		turns = used.Actions // each took a turn
	}
	if !w.nudged && w.job.Budget.MaxTurns == 0 && turns != nil && *turns >= nudgeAt {
		w.nudged, lines = true, append(lines, nudge)
	}
	return strings.Join(lines, "\n")
}
