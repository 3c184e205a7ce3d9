package action

import (
	"context"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/notify"
	"github.com/walle/walle/cmd/internal/model/outbox"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Deliver sends the outbox now if a job has a new alert in it, and returns what a tick
// would have printed. It leaves all to the next tick where a channel cannot be used,
// since that tick may have a variable that this process lacks.
func Deliver(ctx context.Context, s *site.Site, name string) (warnings []string, err error) {
	alerts, _ := s.Outbox() // ticks deal with damage
	if ctx.Err() != nil || !slices.ContainsFunc(alerts, func(a outbox.Alert) bool { return a.Job == name && len(a.Deliveries) == 0 }) {
		return nil, nil //nolint:nilerr // the alerts keep
	}
	n := notify.New(s.Ledger, s.Set.Settings)
	if len(n.Unusable()) > 0 {
		return nil, nil
	}
	return n.Pump(ctx)
}
