package keeper

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

// An eventFile is what WALLE_EVENT names. An event reaches a job only this way,
// so that its data can never become part of a command.
type eventFile struct {
	run.Trigger
	Job  string          `json:"job"`
	Data json.RawMessage `json:"data"` // as it came if it is JSON, else as a string
}

func (x *execution) writeEvent() (path string, err error) {
	const name = "event.json"
	var text []byte
	if x.live.From > 0 {
		text, err = os.ReadFile(x.ledger.RunFile(x.live.Job, x.live.From, name))
	}
	if x.live.From == 0 || err != nil {
		if text, err = x.encodeEvent(); err != nil {
			return "", fmt.Errorf("the data of event %s cannot be read: %w", x.live.Trigger.ID, err)
		}
	}
	path = x.ledger.RunFile(x.live.Job, x.live.N, name)
	return path, cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600))
}

func (x *execution) encodeEvent() ([]byte, error) {
	e := eventFile{Trigger: *x.live.Trigger, Job: x.live.Job}
	if e.Source != run.After {
		data, err := x.ledger.Payload(e.Job, e.Trigger)
		if err != nil {
			return nil, err
		}
		if e.Data = []byte(data); data == "" {
			e.Data = nil
		} else if !json.Valid(e.Data) {
			e.Data, _ = words.JSONLine(data) // a string always encodes
		}
	}
	return words.JSONLine(e)
}
