package proc

import "os"

// ReapInherited collects, as they end, the children that this process had before
// an exec replaced its program. Call it before starting any others.
func ReapInherited() {
	for _, p := range processes() {
		if p.parent != os.Getpid() {
			continue
		}
		if child, err := os.FindProcess(p.pid); err == nil {
			go func() { _, _ = child.Wait() }()
		}
	}
}
