package memory

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

func TestTrustedClaimsGoToTheServerOnce(t *testing.T) {
	for transport, tool := range map[string]string{"stdio": "crystalium.commit", "http": "commit"} {
		t.Run(transport, func(t *testing.T) {
			r := newRig(t, transport, tool, committed)
			add(r.Ledger, claim("guess"), Proposed)
			add(r.Ledger, claim("wrong"), Rejected)
			id := add(r.Ledger, claim("Floats drift."), Verified)
			equal(t, r.commit(), "CRYSTALIUM (committed c-1)")

			add(r.Ledger, claim("known"), Attested)
			var racers sync.WaitGroup
			for range 3 {
				racers.Go(func() { r.commit() })
			}
			racers.Wait()
			equal(t, r.catalog(), "")
			if len(r.calls()) != 2 {
				t.Fatalf("calls = %q", r.calls())
			}
			contains(t, r.calls()[1], `"source":"human"`)

			var got, want any
			must(0, json.Unmarshal([]byte(strings.TrimPrefix(r.calls()[0], tool)), &got))
			must(0, json.Unmarshal([]byte(`{"layer": "semantic",
				"payload": {"summary": "TEST_ASSERTION in cart: Floats drift. Prevention: Count in cents.", "scope": {"project": "shop"},
					"claim_id": "`+id+`", "failure_category": "TEST_ASSERTION", "context": "go test",
					"root_cause": "Floats drift.", "prevention": "Count in cents.", "domain": "cart"},
				"provenance": {"source": "verified_agent", "author_agent": "walle", "task_id": "fix.1",
					"created_at": "`+must(Get(r.Ledger, id)).ProposedAt.UTC().Format(time.RFC3339)+`"}}`), &want))
			equal(t, got, want)
		})
	}
}

func TestAnswers(t *testing.T) {
	for answer, c := range map[string]struct {
		place Place
		where string
	}{
		`{"status": "pending", "id": "c-2", "error": null}`:       {Crystalium, "CRYSTALIUM (pending c-2)"},
		`{"error": "TIER_VIOLATION", "message": "not T1"}`:        {File, "not T1"},
		`{"error": {"code": 7}}`:                                  {File, `"code": 7`},
		`{"status": "rejected", "reason_code": "PROMOTION_GATE"}`: {File, "PROMOTION_GATE"},
		"fail":  {File, "did not take it: fail"},
		"maybe": {Crystalium, "unconfirmed: its answer has no status: maybe"},
	} {
		t.Run("", func(t *testing.T) {
			r := newRig(t, "http", "commit", answer)
			id := add(r.Ledger, claim("cause"), Verified)
			contains(t, r.commit(), c.where)
			equal(t, must(Get(r.Ledger, id)).Filing.Place, c.place)
			equal(t, strings.Contains(r.catalog(), id), c.place == File)
		})
	}
}

func TestWithNoAnswerAClaimGoesToTheFileForGood(t *testing.T) {
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	t.Cleanup(broken.Close)
	script := func(text string) spec.Crystalium { return spec.Crystalium{Command: spec.Command{Script: text}} }
	for want, server := range map[string]spec.Crystalium{
		"exit code 4: bad key ***": script("echo bad key $SERVER_TOKEN >&2; exit 4"),
		"no-such-server":           {Command: spec.Command{Argv: []string{"no-such-server"}}},
		"invalid character":        script("echo hello; cat >/dev/null"),
		"no answer in 200ms":       script("sleep 600"),
		"Bad Gateway":              {Address: spec.Address{URL: broken.URL + "/k3yK3yk3yK3y"}},
		"UNSET_URL is not set":     {Address: spec.Address{URLEnv: "UNSET_URL"}},
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, "stdio", "commit", committed)
			working := r.settings
			if r.point(server); strings.HasPrefix(want, "no answer") {
				r.settings.Memory.Crystalium.Timeout = 200 * time.Millisecond
			}
			id := add(r.Ledger, claim("cause"), Verified)
			where := r.commit()
			contains(t, where, want)
			equal(t, strings.Contains(where, "k3yK3y"), false)

			r.settings = working
			equal(t, r.commit(), "")
			contains(t, r.catalog(), id)
			equal(t, len(r.calls()), 0)
		})
	}
}

func TestAnotherKindOfServer(t *testing.T) {
	r := newRig(t, "http", "git_commit", committed)
	add(r.Ledger, claim("cause"), Verified)
	contains(t, r.commit(), "no commit tool")
	equal(t, len(r.calls()), 0)
}

func TestAClaimThatMayHaveLandedNeverGoesToTheFile(t *testing.T) {
	r := newRig(t, "stdio", "commit", "die")
	working := r.settings
	unsent, sent := add(r.Ledger, claim("older"), Verified), add(r.Ledger, claim("newer"), Verified)
	contains(t, r.commit(), "unconfirmed: exit code 3: out of memory")
	contains(t, r.catalog(), unsent)

	r.settings.Memory = spec.Memory{}
	r.commit()
	r.settings = working
	r.write("answer", "fail")
	for range 4 {
		r.commit()
	}
	equal(t, len(r.calls()), 3)
	equal(t, must(Get(r.Ledger, sent)).Filing.Status, unconfirmed)
	equal(t, strings.Contains(r.catalog(), sent), false)
}

func TestGivingUpDuringACall(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			r := newRig(t, transport, "commit", "hang")
			id := add(r.Ledger, claim("cause"), Verified)
			ctx, cancel := context.WithCancel(t.Context())
			go func() { r.awaitCall(); cancel() }()
			contains(t, must(Commit(ctx, r.Ledger, r.settings, proc.Run)), "unconfirmed")
			equal(t, must(Get(r.Ledger, id)).Filing.Place, Crystalium)
			equal(t, r.catalog(), "")
		})
	}
}

func TestAKeeperThatIsKilledDuringACall(t *testing.T) {
	r := newRig(t, "stdio", "commit", "hang")
	id := add(r.Ledger, claim("cause"), Verified)
	must(0, r.KeepSettings(r.settings))
	keeper := func() *exec.Cmd { return exec.Command(must(os.Executable()), r.Store.Dir(), "as-keeper") }
	first := keeper()
	must(0, first.Start())
	r.awaitCall()
	must(0, first.Process.Kill())
	_ = first.Wait()
	r.write("answer", committed)

	r.settings.Memory = spec.Memory{}
	contains(t, r.commit(), "unconfirmed: no answer was recorded")
	equal(t, string(must(keeper().Output())), "CRYSTALIUM (committed c-1)")
	equal(t, r.calls(), []string{r.calls()[0], r.calls()[0]})
	equal(t, must(Get(r.Ledger, id)).Filing.Sends, 2)
	equal(t, r.catalog(), "")
}

func TestTheFileFollowsTheRecords(t *testing.T) {
	r := newRig(t, "", "", "")
	add(r.Ledger, claim("guess"), Proposed)
	equal(t, r.commit()+r.catalog(), "")

	id := add(r.Ledger, claim("Floats drift."), Verified)
	path := filepath.Join(r.Store.Dir(), "failure-catalog.md")
	equal(t, r.commit(), path)
	must(0, os.Remove(path))
	r.commit()
	equal(t, r.catalog(), heading+"\n## TEST_ASSERTION "+id+"\n\n- Root cause: Floats drift.\n- Prevention: Count in cents.\n"+
		"- Context: go test\n- Domain: cart\n- Project: /src/shop\n- State: verified\n")

	link := filepath.Join(r.dir, "link.md")
	must(0, os.Symlink(path, link))
	must(0, os.Chmod(path, 0o644))
	r.settings.Memory.Catalog = link
	must(0, Reject(r.Ledger, id, ""))
	r.commit()
	equal(t, string(must(os.ReadFile(path))), heading)
	equal(t, must(os.Stat(path)).Mode().Perm(), 0o644)
}
