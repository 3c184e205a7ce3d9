package event

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

var start = time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)

func TestConditionsAreToldOnce(t *testing.T) {
	setup := func(message string) Condition { return Condition{Type: NeedsSetup, Message: message, Inbox: true} }
	failing := func(message string) Condition { return Condition{Type: Failing, Message: message} }
	var b Board
	for i, step := range []struct {
		holding map[string]Condition
		want    []string
	}{
		{map[string]Condition{"a": setup("no git")}, []string{"needs_setup alert=true opens=a closes="}},
		{map[string]Condition{"a": setup("no git")}, nil},
		{map[string]Condition{"a": setup("no jq")}, []string{"needs_setup alert=false opens=a closes="}},
		{map[string]Condition{"b": failing("3 failures")}, []string{"cleared alert=false opens= closes=a", "failing alert=true opens= closes="}},
		{map[string]Condition{"b": failing("4 failures")}, nil},
		{nil, nil},
		{map[string]Condition{"b": failing("3 failures")}, []string{"failing alert=true opens= closes="}},
		{map[string]Condition{"c": {Type: Held, Inbox: true, Quiet: true}}, []string{"held alert=false opens=c closes="}},
	} {
		b.Set(Owner{Job: "sync"}, step.holding, start.Add(time.Duration(i)*time.Hour))
		var got []string
		for _, e := range b.Events {
			got = append(got, fmt.Sprintf("%s alert=%t opens=%s closes=%s", e.Type, e.Alert, e.Opens, e.Closes))
		}
		if b.Events = nil; !slices.Equal(got, step.want) {
			t.Errorf("step %d posted %q, want %q", i+1, got, step.want)
		}
		if open := b.OpenConditions("sync"); step.holding["a"].Inbox && (len(open) != 1 || !open[0].At.Equal(start) || open[0].Message != step.holding["a"].Message) {
			t.Errorf("step %d: the item should keep its age and take the new words: %+v", i+1, open)
		}
	}
}

func TestWants(t *testing.T) {
	for _, c := range []struct {
		owner Owner
		t     Type
		want  bool
	}{
		{Owner{}, Failing, true},
		{Owner{}, Failed, false},
		{Owner{}, Succeeded, false},
		{Owner{Types: []string{"succeeded"}}, Succeeded, true},
		{Owner{Types: []string{"succeeded"}}, Failing, false},
		{Owner{Types: []string{}}, NeedsYou, false},
		{Owner{Channels: []string{}}, NeedsYou, false},
		{Owner{Channels: []string{"phone"}}, NeedsYou, true},
	} {
		var b Board
		b.Post(c.owner, Event{Alert: true, Opens: "item", Notice: Notice{Type: c.t}}, start)
		if e := b.Events[0]; e.Alert != c.want || e.Opens != "item" || e.Alert && !slices.Equal(e.Channels, c.owner.Channels) {
			t.Errorf("for %+v, it posted %+v", c.owner, e)
		}
	}
}

func TestDropKeepsWhatWasPostedMeanwhile(t *testing.T) {
	var b Board
	b.Post(Owner{}, Event{}, start)
	handedOn := slices.Clone(b.Events)
	b.Dismiss(Owner{}, "item", start)
	if b.Drop(handedOn); len(b.Events) != 1 || b.Events[0].Closes != "item" {
		t.Errorf("left %+v", b.Events)
	}

	var rebuilt Board
	if rebuilt.Post(Owner{}, Event{}, start.Add(time.Millisecond)); rebuilt.Events[0].ID == handedOn[0].ID {
		t.Errorf("a rebuilt board used the id %s again", handedOn[0].ID)
	}
}
