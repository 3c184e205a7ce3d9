package fix

import (
	"testing"

	"github.com/walle/walle/cmd/internal/agent/evidence"
	"github.com/walle/walle/cmd/internal/model/run"
)

func TestTwentyTestsOfAFailureAreFollowed(t *testing.T) {
	for _, n := range []int{20, 21} {
		if got := (failure{Failure: evidence.Failure{Tests: make([]string, n)}}).record("").Tests; len(got) != 20 {
			t.Errorf("of %d tests, it has %d", n, len(got))
		}
	}
}

func TestAFixMayReachItsBoundsOnLinesAndFiles(t *testing.T) {
	for _, c := range []struct {
		edits []edit
		want  run.Cause
	}{{[]edit{{"a", 200}}, ""}, {[]edit{{"a", 201}}, run.TooLarge}, {make([]edit, 10), ""}, {make([]edit, 11), run.TooLarge}} {
		if got := (guard{maxLines: 200, maxFiles: 10}).judge(c.edits); got.cause != c.want {
			t.Errorf("%v give %+v", c.edits, got)
		}
	}
}
