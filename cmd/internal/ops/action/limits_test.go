package action

import (
	"strings"
	"testing"
)

func TestAnEventIDHasUpTo200Bytes(t *testing.T) {
	if most := strings.Repeat("é", 100); !IsEventID(most) || IsEventID(most+"x") {
		t.Error("the limit is not 200 bytes")
	}
}
