package etcd

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestALeaseIsTrustedForTwoThirdsOfItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		renewed, s := time.Now(), session{ttl: 30 * time.Second}
		time.Sleep(time.Second)
		if left := s.trustLeft(renewed); left != 19*time.Second {
			t.Errorf("a second after its renewal, %v of 30s is left", left)
		}
	})
}
