package action

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// The bounds of a webhook event, in bytes.
const (
	MaxEventBytes = 1 << 20
	MaxEventID    = 200
)

// A Receipt says that an event is durable.
type Receipt struct {
	Job       string `json:"job"`
	ID        string `json:"id"`
	Duplicate bool   `json:"duplicate"` // its id was seen before, so it was dropped
}

// IsEventID reports whether id is one line of text, of a size that an event's id may be.
func IsEventID(id string) bool {
	return id != "" && len(id) <= MaxEventID && utf8.ValidString(id) && !strings.ContainsFunc(id, unicode.IsControl)
}

// Trigger queues one run of a webhook job for the next tick.
func Trigger(s *site.Site, name, id, data string) (Receipt, error) {
	j, err := s.Job(name)
	switch {
	case err != nil:
		return Receipt{}, err
	case j.Trigger == nil || j.Trigger.Webhook == nil:
		return Receipt{}, site.Usagef("%s has no webhook trigger\n  hint: to run it now, use `walle run %[1]s`", name)
	case !IsEventID(id):
		return Receipt{}, site.Usagef("an event's id must be 1 to %d bytes of text on one line", MaxEventID)
	case !utf8.ValidString(data):
		return Receipt{}, site.Usagef("the event is not UTF-8 text\n  hint: encode it, as with base64")
	}
	err = step(s, ledger.About(j), func(r *job.Record, now time.Time) error {
		if r.Off || r.Damage != nil {
			return refusal(s, j)
		}
		return s.Offer(r, run.Trigger{ID: id, Source: run.Webhook, At: now}, data)
	})
	if errors.Is(err, job.ErrDuplicate) {
		return Receipt{name, id, true}, nil
	} else if errors.Is(err, job.ErrBacklog) {
		err = fmt.Errorf("%s did not take the event: %w\n  hint: see why with `walle status %[1]s`, then send it again", name, err)
	}
	return Receipt{name, id, false}, err
}
