package spec

import (
	"os"
	"strings"
	"testing"

	"github.com/walle/walle/internal/envfile"

	"github.com/walle/walle/internal/name"
)

// FuzzLoad checks that any text at all yields whole jobs or whole problems.
func FuzzLoad(f *testing.F) {
	f.Add("schedule: every 15m\nrun: ./sync.sh\n")
	f.Add("x-a: &a {env: {A: ~}}\n<<: *a\nrun: [a, 1]\nproof: {file: a}\nbreaker: {probes: 1h}\n---\nschedule: */5 * * * *\n")
	f.Add("kind: Automation\nphases: [{run: a, when: b}]\ntrigger: {page: {url: 'http://a', regex: a}}\n" +
		"workspace: {mode: worktree}\nbudget: job\n---\nkind: Budget\nmax_wall_s: 5\n")
	f.Add("kind: Settings\nretention: 1\nheartbeat: {url_env: A}\ndefaults: {timeout: 1m, notify: {channels: a}}\n" +
		"channels: {a: {webhook: {url: 'https://a', secret_env: A}}}\n---\nrun: a\nrequires: {expires: 2030-01-01}\n")
	f.Add("kind: Automation\nprompt: a\nmodels: [codex/a, job/b/c]\npermissions: {tools: 'Bash(a:*)'}\n---\n" +
		"kind: Provider\ntype: codex-cli\ncommand: ./a b\nprices: {a: {input: 1, output: 2}}\nlaunch_health: {force_https: on}\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		must(t, os.WriteFile(dir+"/job.yaml", []byte(text), 0o600))
		set := loadDir(t, dir, nil)
		equal(t, report(loadDir(t, dir, nil)), report(set))
		checkWhole(t, set)
		if _, err := envfile.Read(dir + "/job.yaml"); err != nil && !strings.Contains(err.Error(), dir) {
			t.Errorf("no file in %v", err)
		}
	})
}

func checkWhole(t *testing.T, set *Set) {
	t.Helper()
	for _, p := range set.Problems {
		if p.Line < 1 || p.Message == "" || p.Hint == "" {
			t.Errorf("incomplete problem %+v", p)
		}
	}
	for _, job := range set.Jobs {
		if !name.Valid(job.Name) || job.Kind == "Automation" && job.Budget == nil {
			t.Errorf("malformed job %+v", job)
		}
		if len(job.Problems) == 0 {
			roundTrip(t, job)
			if job.Phases[0].Run.IsZero() && (job.Phases[0].Prompt == "" || len(job.Agent.Routes) == 0) {
				t.Errorf("no command in %+v", job)
			}
		}
	}
}
