package lab

import (
	"encoding/json"
	"os"
)

// A Fault is what happens at one of the store's durable steps.
type Fault string

// The faults, as the store spells them.
const (
	None Fault = "count" // the steps are only counted
	Kill Fault = "kill"  // the process dies just before the step
	Fail Fault = "fail"  // the step fails
	Full Fault = "full"  // from the step on, the disk has no space
)

// Inject arranges a fault at the nth step from now, in whichever process takes
// it. It replaces any earlier fault, for processes that already run as well.
func (l *Lab) Inject(fault Fault, n int) {
	plan, err := json.Marshal(struct {
		Token string `json:"token"`
		Mode  Fault  `json:"mode"`
		At    int    `json:"at"`
	}{l.token, fault, n})
	l.Check(err)
	l.Delete("state/faults.log")
	if l.Write("state/faults.next", string(plan)); l.err == nil {
		l.Check(os.Rename(l.Path("state/faults.next"), l.Path("state/faults.json")))
	}
}

// Mend ends the fault.
func (l *Lab) Mend() { l.Delete("state/faults.json") }

// Steps lists the steps since Inject, such as "fsync jobs/.sync.tmp".
func (l *Lab) Steps() []string { return l.Lines("state/faults.log") }
