package proc

import (
	"syscall"
	"time"
)

// grace is the time between TERM and KILL. Only tests change it.
var grace = 5 * time.Second

// killTime is how long KILL is repeated before a process counts as a survivor.
const killTime = 2 * time.Second

// EndLeftovers ends what a dead keeper left: the processes whose WALLE_MARKER
// starts with marker, the leader if it still lives, their descendants, the
// sessions that any of those lead, and the leader's session if it still holds a
// marked process. An empty marker and a zero leader match nothing. This process
// and its ancestors are never signalled.
func EndLeftovers(marker string, leader Identity) (ended int, survivors []int) {
	t := &tree{leader: leader}
	if marker != "" {
		t.markers = []string{marker}
	}
	return t.end()
}

// end looks again after every round of signals, since members fork meanwhile.
func (t *tree) end() (ended int, survivors []int) {
	signalled := map[Identity]bool{}
	began := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		members := t.find()
		switch waited := time.Since(began); {
		case len(members) == 0 && !t.missedSome():
			return len(signalled), nil
		case waited < grace:
			terminate(members, signalled)
		case waited < grace+killTime:
			t.kill(members, signalled)
		default:
			for _, p := range members {
				survivors = append(survivors, p.pid)
				delete(signalled, p.identity())
			}
			return len(signalled), survivors
		}
		time.Sleep(pause)
	}
}

// missedSome asks the kernel, whose count of children no fork can race.
func (t *tree) missedSome() bool {
	return t.reaper != nil && t.spared == nil && t.reaper.reap()
}

// terminate sends each process one TERM, parents first, so that a shell does
// not go on to its next command. After the first round it leaves a newcomer
// alone while its parent lives: that is the parent cleaning up.
func terminate(members []process, signalled map[Identity]bool) {
	cleaning := map[int]bool{}
	for _, p := range members {
		cleaning[p.pid] = len(signalled) > 0
	}
	for _, p := range members {
		if id := p.identity(); !signalled[id] && !cleaning[p.parent] {
			signalled[id] = true
			// Whatever refuses a signal is reported in the end, as a survivor.
			_ = id.Signal(syscall.SIGTERM)
			_ = id.Signal(syscall.SIGCONT)
		}
	}
}

// kill signals whole groups where it may, which no fork can outrun.
func (t *tree) kill(members []process, signalled map[Identity]bool) {
	for _, p := range members {
		signalled[p.identity()] = true
		if t.ownsGroupOf(p) {
			_ = syscall.Kill(-p.group, syscall.SIGKILL)
		}
		_ = p.identity().Signal(syscall.SIGKILL)
	}
}

func (t *tree) ownsGroupOf(p process) bool {
	return p.group > 1 && t.sessions[p.session] && !t.shared[p.session]
}
