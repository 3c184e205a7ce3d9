package worker

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/oneoff"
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

// A Request is what one of a run's processes asks of its keeper. One of Tool, Note and Spawn is set.
type Request struct {
	Tool  *hook.Call   `json:"tool,omitempty"`
	Note  string       `json:"note,omitempty"`
	Spawn *oneoff.Task `json:"spawn,omitempty"`

	Inherited bool `json:"inherited,omitempty"` // the hook found the socket in its environment
}

// A Reply allows a request, or gives the reason why not.
type Reply = hook.Verdict

func refuse(format string, args ...any) Reply { return Reply{Reason: fmt.Sprintf(format, args...)} }

// hook is the command that a CLI runs before each tool call. The socket is an
// argument, since a CLI may not pass its environment on.
//
// It names walle's file even if an update has replaced that, since a confined agent
// may not look in the keeper's /proc. If the hook cannot run, every call is denied.
func (w *worker) hook() []string {
	self, _ := os.Executable()
	if _, err := os.Stat(self); err != nil {
		self = fmt.Sprintf("/proc/%d/exe", os.Getpid())
	}
	return []string{self, "gate", "hook", "--socket", w.socket.Path}
}

func (w *worker) answer(ctx context.Context, r Request) Reply {
	switch {
	case r.Tool != nil:
		return w.toolCall(ctx, *r.Tool, r.Inherited)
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
