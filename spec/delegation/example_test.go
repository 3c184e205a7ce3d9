package delegation_test

import (
	"crypto/rand"
	"fmt"
	"log"
	"time"

	"github.com/walle/walle/spec/delegation"
)

func Example() {
	key := make([]byte, 32)
	rand.Read(key)
	parent := delegation.Scope{Tools: []string{"Read", "Bash(go:*)"}, Paths: []string{"/src/app"}, Tokens: 200_000, CostUSD: 5}
	child := delegation.Scope{Tools: []string{"Bash(go test:*)"}, Paths: []string{"/src/app/api"}, Tokens: 50_000, CostUSD: 1}

	token, err := delegation.Sign(key, parent, delegation.Envelope{
		Parent: "deps.12", Audience: "tests", Expires: time.Now().Add(time.Minute), Scope: child,
	})
	if err != nil {
		log.Fatal(err)
	}

	spent := make(map[string]bool)
	spend := func(id string, _ time.Time) (bool, error) {
		fresh := !spent[id]
		spent[id] = true
		return fresh, nil
	}
	e, err := delegation.Open(key, token, "tests", time.Now(), spend)
	fmt.Println(e.Parent, e.Tools, err)
	_, err = delegation.Open(key, token, "tests", time.Now(), spend)
	fmt.Println(err)
	fmt.Println(parent.Within(child))
	// Output:
	// deps.12 [Bash(go test:*)] <nil>
	// the delegation was used before; ask for a new one
	// the scope is wider than its parent's: the tool "Read" is not within ["Bash(go test:*)"]
}
