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

// Log returns a run's output, which is empty if it printed nothing. Of a run on
// another host it is only the end: see LogElsewhere.
func Log(s *site.Site, r run.Run) ([]byte, error) {
	if s.Elsewhere(r) {
		return tail(s, r), nil
	}
	text, err := os.ReadFile(s.LogPath(r.Job, r.N))
	return text, unlessSilent(s, r, err)
}

// tail reads afresh, since the run may have ended meanwhile. A job's record has only its last run's.
func tail(s *site.Site, r run.Run) []byte {
	record, _ := s.Record(r.Job) // then history has to do
	if now, err := s.Run(record, r.N); err == nil && now.Tail != "" {
		r = now
	} else if filed, err := s.Result(r.Job, r.N); err == nil {
		r = filed
	}
	if r.Tail == "" {
		return nil
	}
	return []byte(r.Tail + "\n")
}

// LogElsewhere says where a run's output is, unless this host has it all.
func LogElsewhere(s *site.Site, r run.Run) *string {
	if s.Elsewhere(r) {
		return Maybe(fmt.Sprintf("run %s is kept on %s, and only the last lines of a finished run are shared; for the rest, use `walle logs %[1]s` there", r.ID(), r.Host))
	}
	if _, err := os.Stat(s.LogPath(r.Job, r.N)); err != nil && s.Fleet != nil && r.Host == "" {
		return Maybe("run " + r.ID() + " is from before the fleet, so any output is on the host that pushed it")
	}
	return nil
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

	Elsewhere *string `json:"elsewhere"` // where the whole of it is, if not here
}

// LogPartOf returns a run's output from an offset, which if negative counts from the end.
func LogPartOf(s *site.Site, r run.Run, offset int64) (LogPart, error) {
	done := LogDone(s, r) // asked first, so that no last write is missed
	if s.Elsewhere(r) {
		text := tail(s, r)
		end := int64(len(text))
		if offset < 0 {
			offset += end
		}
		offset = min(max(offset, 0), end)
		return LogPart{r.ID(), string(text[offset:]), offset, end, false, done, LogElsewhere(s, r)}, nil
	}
	p, err := output.ReadPart(s.LogPath(r.Job, r.N), offset, LogPartBytes, done)
	return LogPart{r.ID(), string(p.Text), p.Offset, p.Offset + int64(len(p.Text)), p.More, done && !p.More, LogElsewhere(s, r)}, unlessSilent(s, r, err)
}

// A Conversation is an agent's log as a person would read it.
type Conversation struct {
	Run     string  `json:"run"`
	Entries []Entry `json:"entries"`
	Omitted int     `json:"omitted"` // the earliest entries, beyond the bound
	Done    bool    `json:"done"`

	Elsewhere *string `json:"elsewhere"`
}

// An Entry is one thing that was said or done.
type Entry struct {
	Kind provider.EntryKind `json:"kind"`
	Text string             `json:"text"`
	Tool *string            `json:"tool"`
}

// ConversationOf returns a run's conversation so far.
func ConversationOf(s *site.Site, r run.Run) (Conversation, error) {
	v := Conversation{Run: r.ID(), Entries: []Entry{}, Done: LogDone(s, r), Elsewhere: LogElsewhere(s, r)}
	log, err := Log(s, r)
	entries := provider.Conversation(log, v.Done)
	v.Omitted = max(0, len(entries)-ConversationEntries)
	for _, e := range entries[v.Omitted:] {
		v.Entries = append(v.Entries, Entry{e.Kind, words.Cut(e.Text, entryLength), Maybe(e.Tool)})
	}
	return v, err
}
