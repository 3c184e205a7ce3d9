package breaker_test

import (
	"fmt"
	"time"

	"github.com/walle/walle/state/breaker"
)

func Example() {
	policy := breaker.Policy{Failures: 2, Backoff: []time.Duration{time.Minute}, Probes: []time.Duration{time.Hour}}
	now := time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)

	var b breaker.Breaker
	b = b.Failed(policy, now)
	fmt.Println("open:", b.Open(), "next try in:", b.Until.Sub(now))

	now = b.Until
	b = b.Failed(policy, now)
	fmt.Println("open:", b.Open(), "ready:", b.Ready(now))

	now = now.Add(2 * time.Hour)
	if b.Ready(now) {
		b = b.Reserved("worker-1") // store this before the probe starts
	}
	fmt.Println("ready for a second probe:", b.Ready(now))

	b = b.Succeeded(now)
	fmt.Println("open:", b.Open(), "ready:", b.Ready(now))
	// Output:
	// open: false next try in: 1m0s
	// open: true ready: false
	// ready for a second probe: false
	// open: false ready: true
}
