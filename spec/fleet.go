package spec

import "time"

// A Fleet is the etcd through which several hosts share one recipe folder's state.
type Fleet struct {
	Endpoints   []string      `json:"endpoints"` // empty only if the Settings that name it are invalid
	Prefix      string        `json:"prefix"`
	CAFile      string        `json:"ca_file,omitempty"`
	CertFile    string        `json:"cert_file,omitempty"`
	KeyFile     string        `json:"key_file,omitempty"`
	User        string        `json:"user,omitempty"`
	PasswordEnv string        `json:"password_env,omitempty"`
	LeaseTTL    time.Duration `json:"lease_ttl"`

	Labels map[string][]string `json:"labels,omitempty"` // the hosts that have each
}

// An Origin is the two folders that a job's paths were resolved against, and which may
// differ from host to host. A job that was not loaded from a recipe folder has none.
type Origin struct {
	_ [0]func() // not comparable, so that it can gain any field

	Recipes string `json:"recipes"`        // the recipe folder
	Home    string `json:"home,omitempty"` // what ~ stood for
}
