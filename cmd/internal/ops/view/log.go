package view

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// The bounds of the views of a log.
const (
	LogPartBytes        = 256 << 10
	ConversationEntries = 2000
	entryLength         = 16 << 10 // characters
)

// Log returns a run's output, which is empty if it printed nothing.
func Log(s *site.Site, r run.Run) ([]byte, error) {
	text, err := os.ReadFile(s.LogPath(r.Job, r.N))
	return text, unlessSilent(s, r, err)
}

// unlessSilent tells a run that printed nothing from one whose output has been pruned.
func unlessSilent(s *site.Site, r run.Run, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if numbers, _ := s.RunNumbers(r.Job); r.Status != run.Running && !slices.Contains(numbers, r.N) {
		return fmt.Errorf("the output of run %s is no longer kept\n  hint: `retention` in Settings says how many runs are", r.ID())
	}
	return nil
}

// LogDone reports whether a run will write no more.
func LogDone(s *site.Site, r run.Run) bool {
	now, err := s.Record(r.Job)
	return err != nil || now.Live == nil || now.Live.N != r.N || keeper.IsLost(s.Ledger, now)
}

// A LogPart is a stretch of a run's output.
type LogPart struct {
	Run        string `json:"run"`
	Text       string `json:"text"`
	Offset     int64  `json:"offset"`
	NextOffset int64  `json:"next_offset"`
	More       bool   `json:"more"` // there is more to read already
	Done       bool   `json:"done"` // there never will be
}

// LogPartOf returns a run's output from an offset, which if negative counts from the end.
func LogPartOf(s *site.Site, r run.Run, offset int64) (LogPart, error) {
	done := LogDone(s, r) // asked first, so that no last write is missed
	p, err := output.ReadPart(s.LogPath(r.Job, r.N), offset, LogPartBytes, done)
	return LogPart{r.ID(), string(p.Text), p.Offset, p.Offset + int64(len(p.Text)), p.More, done && !p.More}, unlessSilent(s, r, err)
}

// A Conversation is an agent's log as a person would read it.
type Conversation struct {
	Run     string  `json:"run"`
	Entries []Entry `json:"entries"`
	Omitted int     `json:"omitted"` // the earliest entries, beyond the bound
	Done    bool    `json:"done"`
}

// An Entry is one thing that was said or done.
type Entry struct {
	Kind provider.EntryKind `json:"kind"`
	Text string             `json:"text"`
	Tool *string            `json:"tool"`
}

// ConversationOf returns a run's conversation so far.
func ConversationOf(s *site.Site, r run.Run) (Conversation, error) {
	v := Conversation{Run: r.ID(), Entries: []Entry{}, Done: LogDone(s, r)}
	log, err := Log(s, r)
	entries := provider.Conversation(log, v.Done)
	v.Omitted = max(0, len(entries)-ConversationEntries)
	for _, e := range entries[v.Omitted:] {
		v.Entries = append(v.Entries, Entry{e.Kind, words.Cut(e.Text, entryLength), Maybe(e.Tool)})
	}
	return v, err
}
