package view

import (
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Inbox is all that waits for a person, oldest first.
type Inbox struct {
	Items []Item `json:"items"`
}

// An Item is one thing that waits.
type Item struct {
	ID      string     `json:"id"`
	Type    event.Type `json:"type"`
	Job     *string    `json:"job"`
	Run     *string    `json:"run"`
	Message string     `json:"message"`
	Next    *string    `json:"next"` // a command
	Since   Time       `json:"since"`
}

// InboxOf returns the items that can be read, and an error for any that cannot.
func InboxOf(s *site.Site) (Inbox, error) {
	items, err := s.Inbox()
	v := Inbox{Items: []Item{}}
	for _, i := range items {
		v.Items = append(v.Items, Item{i.ID, i.Type, Maybe(i.Job), Maybe(i.Run), i.Message, Maybe(i.Next), Time{i.Since}})
	}
	return v, err
}

// A Notice is an event, or an alert about one.
type Notice struct {
	ID      string     `json:"id"`
	At      Time       `json:"at"`
	Type    event.Type `json:"type"`
	Job     *string    `json:"job"`
	Run     *string    `json:"run"`
	Message string     `json:"message"`
	Next    *string    `json:"next"` // a command
}

// NoticesOf returns the view of notices.
func NoticesOf(notices []event.Notice) []Notice {
	all := []Notice{}
	for _, n := range notices {
		all = append(all, Notice{n.ID, Time{n.At}, n.Type, Maybe(n.Job), Maybe(n.Run), n.Message, Maybe(n.Next)})
	}
	return all
}
