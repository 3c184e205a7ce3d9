package mask

import (
	"slices"
	"testing"
)

func TestASecretHasSixBytesOrMore(t *testing.T) {
	got := Secrets([]string{"A_TOKEN=12345", "B_TOKEN=123456", "A=db://me:abcde@db", "B=db://me:abcdef@db"}, nil)
	if slices.Sort(got); !slices.Equal(slices.Compact(got), []string{"123456", "abcdef"}) {
		t.Errorf("the secrets are %q", got)
	}
}
