package web

import (
	"net/http"
	"testing"
)

func TestMetrics(t *testing.T) {
	r := newRig(t, map[string]string{"sync.yaml": "run: 'true'"})
	r.runToEnd("sync")
	r.get("/metrics").is(http.StatusOK, "\nwalle_job_runs_total{name=\"sync\",result=\"ok\"} 1\n")
	r.send(http.MethodGet, "/metrics", "", "Authorization", "Bearer wrong").is(http.StatusUnauthorized)
}
