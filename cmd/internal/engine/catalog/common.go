package catalog

import (
	"encoding/json"
	"fmt"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/spec"
)

// Common is what a recipe folder says that is not about one job.
type Common struct {
	Dir      string        `json:"-"`
	Settings spec.Settings `json:"settings"`
	Policy   spec.Policy   `json:"policy"`
	Declared []string      `json:"declared"` // the variables that are there for walle
}

// OpenCommon returns what loading the whole folder would give. While no recipe has
// changed it parses none, though it must look at each: any may have gained a Policy.
func OpenCommon(l *ledger.Ledger, dir string) (common Common, err error) {
	c := &Catalog{ledger: l, dir: dir, path: l.CachePath("common")}
	lastValid := l.SettingsRevision()
	world := fmt.Sprint(worldKey(l, dir), lastValid)
	c.index = readIndex(c.path)
	if lastValid == 0 || c.index.world != world || !c.sourcesStand() || json.Unmarshal([]byte(c.index.common), &common) != nil {
		c.fallback = l.LastSettings()
		if err := c.reload(); err != nil {
			return Common{}, err
		}
		common = Common{Settings: c.Set.Settings, Policy: c.Set.Policy, Declared: secrets.Declared(c.Set)}
		if common.Policy.File != "" { // a folder that only hooks read has no tick to do this
			_ = l.KeepPolicyFile(common.Settings) // the Policy in hand stands either way
		}
		text, _ := json.Marshal(common) // a Common always encodes
		c.index.world, c.index.common, c.index.jobs = world, string(text), nil
	}
	c.Save(l.Clock.Now())
	common.Dir = dir
	return common, nil
}
