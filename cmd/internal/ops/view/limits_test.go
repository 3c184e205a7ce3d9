package view

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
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
