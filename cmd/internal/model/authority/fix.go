package authority

import (
	"fmt"

	"github.com/walle/walle/spec"
)

func (l *list) fix(prefix string, f *spec.Fix) {
	if f == nil {
		return
	}
	l.check(prefix, f.Check)
	l.add(prefix+"fix_hook", command(f.Hook))
	l.add(prefix+"setup", command(f.Setup))
	l.add(prefix+"dir", f.Dir)
	l.add(prefix+"protect", orDefault(f.Protect, "the tests, and the check's scripts"))
	l.limit(prefix+"max_attempts", fmt.Sprint(f.MaxAttempts), float64(f.MaxAttempts))
	l.limit(prefix+"max_lines", fmt.Sprint(f.MaxLines), float64(f.MaxLines))
	l.limit(prefix+"max_files", fmt.Sprint(f.MaxFiles), float64(f.MaxFiles))
	l.add(prefix+"envelope", "from "+f.Sender+" to "+f.Receiver)
	for _, t := range f.Tracks {
		l.check(prefix+"tracks."+t.Name+".", t.Check)
	}
}

func (l *list) check(prefix string, c spec.Check) {
	l.add(prefix+"verify", command(c.Verify))
	l.add(prefix+"junit", c.JUnit)
	l.add(prefix+"criteria", c.Criteria)
	l.add(prefix+"scope", orDefault(c.Scope, "any file"))
}
