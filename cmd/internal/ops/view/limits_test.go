package view

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/state"
)

func TestALogIsServedInBoundedParts(t *testing.T) {
	says := func(text string) string {
		return `{"session_id":"s","type":"assistant","message":{"content":[{"type":"text","text":"` + text + `"}]}}` + "\n"
	}
	s, r := &site.Site{Ledger: ledger.Open(t.TempDir(), 0)}, run.Run{Job: "a", N: 1, Status: run.Succeeded}
	path, log := s.LogPath(r.Job, r.N), strings.Repeat(says("hello"), 2000)+says(strings.Repeat("x", 256<<10))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	if part, err := LogPartOf(s, r, 0); err != nil || len(part.Text) != 256<<10 || !part.More {
		t.Errorf("a part has %d bytes: %v", len(part.Text), err)
	}
	talk, err := ConversationOf(s, r)
	if err != nil || len(talk.Entries) != 2000 || talk.Omitted != 1 {
		t.Fatalf("a conversation has %d entries, and omits %d: %v", len(talk.Entries), talk.Omitted, err)
	}
	if last := []rune(talk.Entries[1999].Text); len(last) != 16384 {
		t.Errorf("an entry has %d characters", len(last))
	}
}

func TestTheLatestFiftyHealsAreListed(t *testing.T) {
	var jobs []*Job
	for i := range int64(51) {
		jobs = append(jobs, &Job{State: job.SelfHealed, healedAt: time.Unix(i, 0)})
	}
	var v Overview
	if v.listHeals(jobs); v.Healed != 51 || len(v.Heals) != 50 || v.Heals[49].At.Unix() != 1 {
		t.Errorf("of %d, it lists %v", v.Healed, v.Heals)
	}
}

func TestAJobThatIsOnlyCountedIsReadAgainAfterTenMinutes(t *testing.T) {
	was := standing{job: &Job{}, record: 1, readAt: time.Unix(1e9, 0)}
	if end := was.readAt.Add(10 * time.Minute); !was.holds(nil, 1, end.Add(-time.Second)) || was.holds(nil, 1, end) {
		t.Error("it is not")
	}
}

// otherHost returns how host a sees host b, a while after b's last tick.
func otherHost(t *testing.T, ahead, later time.Duration) (b Host) {
	synctest.Test(t, func(t *testing.T) {
		files := ledger.Open(t.TempDir(), 0)
		l := files.In(ledger.Membership{Host: "a"})
		l.Store = files.Store // in place of etcd
		seen := map[string]any{"tick_at": time.Now().Add(ahead), "seen_at": time.Now(), "ahead": ahead}
		err := state.Draft(l.Store, "hosts/b", ledger.Host{Name: "b", Tick: ledger.Tick{At: time.Now().Add(ahead)}})
		time.Sleep(later)
		if err := errors.Join(err, state.Draft(l.Store, "fleet-seen", map[string]any{"at": time.Now(), "hosts": map[string]any{"b": seen}})); err != nil {
			t.Fatal(err)
		}
		b = FleetOf(&site.Site{Ledger: l}).Hosts[0]
	})
	return b
}

func TestAHostIsSilentAfterFiveMinutes(t *testing.T) {
	if before, after := otherHost(t, 0, 5*time.Minute-time.Millisecond), otherHost(t, 0, 5*time.Minute); !before.Ticking || after.Ticking {
		t.Errorf("it is %+v, and then %+v", before, after)
	}
}

func TestClocksMayDifferByFiveSeconds(t *testing.T) {
	if near, far := otherHost(t, 5*time.Second, 0), otherHost(t, 5*time.Second+time.Millisecond, 0); near.AheadS != nil || far.AheadS == nil {
		t.Errorf("at 5 s it is %+v, and past that %+v", near, far)
	}
}
