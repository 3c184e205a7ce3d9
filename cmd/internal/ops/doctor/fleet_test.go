package doctor

import (
	"testing"

	"github.com/walle/walle/cmd/internal/ops/view"
)

func TestTheFullestMemberIsHeldToItsQuota(t *testing.T) {
	for _, c := range []struct {
		bytes, quota int64
		want         Status
	}{{79, 100, OK}, {80, 100, NeedsYou}, {1 << 30, 0, OK}, {2 << 30, 0, NeedsYou}} {
		e := exam{answering: []view.Member{{Bytes: new(int64(1))}, {Bytes: &c.bytes, QuotaBytes: view.Maybe(c.quota)}}}
		if got := e.quota(); got.Status != c.want {
			t.Errorf("%d of %d: got %+v, want %s", c.bytes, c.quota, got, c.want)
		}
	}
}

func TestHostsOnDifferentVersionsAreNamed(t *testing.T) {
	e := exam{fleet: &view.Fleet{Hosts: []view.Host{{Name: "a", Walle: "1.0.0"}, {Name: "b", Walle: "1.1.0"}}}}
	if got := e.hostVersions(); got.Status != Warning || got.Detail != "the hosts run different versions of walle: a (1.0.0), b (1.1.0)" {
		t.Errorf("got %+v", got)
	}
}
