package spec

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestLimitsOfARecipe(t *testing.T) {
	for name, c := range map[string]struct{ fits, over string }{
		"a name":               {"run: x\nname: " + strings.Repeat("a", 100), "run: x\nname: " + strings.Repeat("a", 101)},
		"a verifier's timeout": {"kind: Policy\nverifier: {command: x, timeout: 5m}", "kind: Policy\nverifier: {command: x, timeout: 301s}"},
	} {
		if set := (files{"a.yaml": c.fits}).load(t); len(set.Problems) > 0 {
			t.Errorf("%s at the limit: %s", name, report(set))
		}
		if set := (files{"a.yaml": c.over}).load(t); len(set.Problems) == 0 {
			t.Errorf("%s over the limit is taken", name)
		}
	}
}

func TestARecipeShowsTwentyProblems(t *testing.T) {
	recipe := "run: x\n"
	for i := range 21 {
		recipe += fmt.Sprintf("unknown%d: 1\n", i)
	}
	equal(t, len(files{"a.yaml": recipe}.load(t).Problems), 20)
}

func TestAFleetsLeaseLastsThirtySecondsByDefault(t *testing.T) {
	set := files{"a.yaml": "kind: Settings\nfleet: {endpoints: [http://127.0.0.1:2379]}"}.load(t)
	equal(t, set.Settings.Fleet.LeaseTTL, 30*time.Second)
}
