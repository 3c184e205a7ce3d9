package inspect

import (
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/spec"
)

// Terms returns what a person would accept by accepting the job as it is now.
func Terms(j *spec.Job) []authority.Term {
	env, _ := environ.Of(j) // a missing env_file has no secrets to hide
	return authority.Terms(j, Frozen(j), env.Masker(j).String)
}
