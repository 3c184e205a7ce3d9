package provider

import (
	"bytes"
	"strings"
)

// An EntryKind says what part of a conversation an Entry is.
type EntryKind string

// The kinds of entry.
const (
	EntrySession EntryKind = "session"
	EntrySaid    EntryKind = "said"
	EntryCall    EntryKind = "call"
	EntryResult  EntryKind = "result"
	EntryWarning EntryKind = "warning"
	EntryFolded  EntryKind = "folded" // start-up warnings, one to a line
	EntryRetry   EntryKind = "retry"
	EntryError   EntryKind = "error"
	EntryOutput  EntryKind = "output" // lines that are not a CLI's
)

// An Entry is one thing that was said or done.
type Entry struct {
	Kind EntryKind
	Tool string // of a call
	Text string
}

// entryLines bounds how many lines of plain output share an Entry.
const entryLines = 100

// Conversation returns what NewTranscript would show of a log, as entries. The last
// line of a log that is not finished is left out if it has no end yet.
func Conversation(log []byte, finished bool) []Entry {
	if !finished {
		log = log[:bytes.LastIndexByte(log, '\n')+1]
	}
	var entries []Entry
	var pieces [][]string
	t := newTranscript(func(e Entry, continues bool, _ string) {
		last := len(entries) - 1
		switch {
		case e.Kind == "":
		case continues:
			pieces[last] = append(pieces[last], e.Text)
		case e.Kind == EntryOutput && last >= 0 && entries[last].Kind == EntryOutput && len(pieces[last]) < entryLines:
			pieces[last] = append(pieces[last], "\n"+e.Text)
		default:
			entries, pieces = append(entries, e), append(pieces, []string{e.Text})
		}
	})
	_, _ = t.Write(log) // nothing is written, so nothing fails
	_ = t.Close()
	for i := range entries {
		entries[i].Text = strings.Join(pieces[i], "")
	}
	return entries
}
