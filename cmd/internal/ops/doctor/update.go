package doctor

import (
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/update"
)

func (e *exam) update() Check {
	v, err := view.UpdateOf(view.UpdaterOf(e.Site, e.version))
	switch last := v.Last; {
	case err != nil:
		return found(Warning, "walle update", "the record of the last check or update cannot be read")
	case v.Installing:
		return ok("an update is under way")
	case last != nil && last.Outcome == update.Pending:
		return found(Warning, "walle update --check, or wait for a tick", "the update to %s was cut off, and is not settled yet", last.To)
	case last != nil && last.Outcome != update.Installed && last.From == v.Version:
		return found(Warning, "walle update --check says why", "the update to %s did not take", last.To)
	case v.Status == view.CheckFailed:
		return found(Warning, "walle update --check", "%s", v.Summary())
	case v.Status == view.UpdateAvailable:
		return found(Warning, "walle update", "%s", v.Summary())
	case v.Status == view.UpToDate:
		return ok(v.Summary() + ", as checked " + words.Relative(v.CheckedAt.Time, e.now))
	}
	return ok(v.Summary())
}
