package etcd

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/walle/walle/state/internal/etcd/rpc"
)

// A Member is how one endpoint stands. With an Err, nothing else is known.
type Member struct {
	Endpoint     string
	Err          error
	Version      string
	Bytes, Quota int64    // of its database; the quota is 0 if it does not say
	Compacted    bool     // it has ever dropped old revisions
	Alarms       []string // NOSPACE or CORRUPT
}

// Members asks each endpoint how it stands.
func (c *Cluster) Members() []Member {
	members := make([]Member, len(c.client.Endpoints))
	var asking sync.WaitGroup
	for i, endpoint := range c.client.Endpoints {
		asking.Go(func() {
			m, err := c.member(endpoint)
			m.Endpoint, m.Err = endpoint, err
			members[i] = m
		})
	}
	asking.Wait()
	return members
}

func (c *Cluster) member(endpoint string) (Member, error) {
	status, err := rpc.At(c.client, endpoint, rpc.StatusMethod, struct{}{})
	if err != nil {
		return Member{}, err
	} else if status.Leader == 0 {
		return Member{}, errors.New("it has no leader")
	}
	m := Member{Version: status.Version, Bytes: status.Bytes, Quota: c.quota(endpoint)}
	_, err = rpc.At(c.client, endpoint, rpc.RangeMethod, rpc.Range{Key: c.marker(""), Revision: 1})
	if rpc.Refused(err, rpc.OutOfRange) {
		m.Compacted = true
	} else if err != nil {
		return Member{}, err
	}
	alarms, err := rpc.At(c.client, endpoint, rpc.AlarmMethod, struct{}{})
	for _, alarm := range alarms.Raised {
		name := cmp.Or(map[int32]string{1: "NOSPACE", 2: "CORRUPT"}[alarm.Type], "UNKNOWN")
		if !slices.Contains(m.Alarms, name) { // each member raises its own
			m.Alarms = append(m.Alarms, name)
		}
	}
	return m, err
}

// quota is told only by the metrics before etcd 3.6.
func (c *Cluster) quota(endpoint string) int64 {
	metrics, _ := c.client.Page(endpoint, "/metrics")
	for line := range strings.Lines(metrics) {
		if figure, ok := strings.CutPrefix(line, "etcd_server_quota_backend_bytes "); ok {
			bytes, _ := strconv.ParseFloat(strings.TrimSpace(figure), 64)
			return int64(bytes)
		}
	}
	return 0
}
