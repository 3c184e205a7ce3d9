package ledger

import (
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

func TestAKeeperFromBeforeAPushClaimsNothing(t *testing.T) {
	old := Open(t.TempDir(), 0)
	tenure, err := old.Take(Subject{Name: "job"})
	if err != nil {
		t.Fatal(err)
	}
	defer tenure.Release()
	claims := 0
	claim := func(*job.Record, time.Time) error { claims++; return nil }
	if _, err := tenure.Claim(claim); err != nil {
		t.Fatal(err)
	}
	if _, err := old.Join(Membership{Fleet: spec.Fleet{Endpoints: []string{"http://127.0.0.1:1"}}, Host: "a"}); err != nil {
		t.Fatal(err)
	}
	if _, err := tenure.Claim(claim); err == nil || claims != 1 {
		t.Errorf("after the host joined: %d claims, and %v", claims, err)
	}
}
