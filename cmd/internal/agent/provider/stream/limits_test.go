package stream

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestALineIsCutAt4MiB(t *testing.T) {
	var sizes []int
	most := strings.Repeat("x", 4<<20)
	fmt.Fprint(&Lines{Each: func(line []byte) { sizes = append(sizes, len(line)) }}, most+"\n"+most+"x\nnext\n")
	if !slices.Equal(sizes, []int{4 << 20, 4 << 20, 4}) {
		t.Errorf("the lines have %v bytes", sizes)
	}
}
