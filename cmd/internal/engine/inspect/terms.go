package inspect

import (
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/spec"
)

// Terms returns what a person would accept by accepting the job as it is now.
func Terms(j *spec.Job, s spec.Settings) []authority.Term {
	return authority.Terms(j, Frozen(j), secrets.OfJob(j, s).String)
}
