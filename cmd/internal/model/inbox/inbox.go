// Package inbox holds the record of one thing that waits for a person. It is data only.
package inbox

import (
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
)

// An Item is a condition, which leaves when it no longer holds, or an incident,
// which leaves only when a person has reviewed it. A Needs You item has its run's id.
type Item struct {
	ID      string     `json:"id"`
	Type    event.Type `json:"type"`
	Job     string     `json:"job,omitempty"`
	Run     string     `json:"run,omitempty"`
	Message string     `json:"message"`
	Next    string     `json:"next,omitempty"`
	Since   time.Time  `json:"since"`
}

// Opened returns the item as e leaves it. One that was open keeps its age.
func (i Item) Opened(e event.Event) Item {
	since := i.Since
	if since.IsZero() {
		since = e.At
	}
	return Item{ID: e.Opens, Type: e.Type, Job: e.Job, Run: e.Run, Message: e.Message, Next: e.Next, Since: since}
}
