//go:build race

package invariant_test

import "flag"

// A simulation is one goroutine, so the race detector only makes it ten times slower.
func init() { _ = flag.Set("rapid.checks", "10") }
