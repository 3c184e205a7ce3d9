package proc

import "time"

const usualSlack = 0

// WithTimerSlack calls start. Timer slack is a feature of Linux.
func WithTimerSlack(_ time.Duration, start func()) { start() }
