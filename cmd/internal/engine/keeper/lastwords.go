package keeper

import (
	"strings"

	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/model/words"
)

// lastWords is a keeper's stderr. A crash gives its cause first and its stacks
// after, so the start is kept as well as the end.
type lastWords struct {
	head []byte
	tail output.Tail
}

func (w *lastWords) Write(p []byte) (int, error) {
	const headBytes = 16 << 10
	w.head = append(w.head, p[:min(len(p), headBytes-len(w.head))]...)
	return w.tail.Write(p)
}

func (w *lastWords) String() string {
	for _, opening := range []string{"panic: ", "fatal error: "} {
		if _, rest, crashed := strings.Cut("\n"+string(w.head), "\n"+opening); crashed {
			return words.Cut(opening+strings.TrimSpace(rest), 1000)
		}
	}
	return w.tail.String()
}
