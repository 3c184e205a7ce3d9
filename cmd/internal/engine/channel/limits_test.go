package channel

import (
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/spec"
)

func TestHowLongASilentServerIsWaitedFor(t *testing.T) {
	equal(t, testenv.Patience(t, func(t *testing.T, url string) {
		_ = Send(t.Context(), spec.Channel{Address: spec.Address{URL: url}}, Env{}, "", Message{})
	}), 15*time.Second)
	equal(t, testenv.Patience(t, func(t *testing.T, url string) { _ = Ping(t.Context(), spec.Address{URL: url}, Env{}) }), 10*time.Second)
}

func TestAServiceWithNoKnownLimitGets16000Bytes(t *testing.T) {
	d, most := dialectOf("gotify"), strings.Repeat("x", 16_000)
	equal(t, d.fit(most), most)
	equal(t, d.fit(most+"x"), most[len(cutNote):]+cutNote)
}
