package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"
	"testing"
	"time"
)

// BenchmarkGrowthWithJobs sets a site of 10,000 jobs beside one of 1,000.
func BenchmarkGrowthWithJobs(b *testing.B) {
	site := func(jobs int) *bench {
		t := newBenchIn(b, tmpfsDir(b), jobs, yearlyJob)
		t.settle()
		return t
	}
	benchGrowth(b, site(10_000), site(1000))
}

// BenchmarkGrowthWithHistory sets 20 jobs that have each kept 250 runs beside 20
// that have kept 25, which is enough to fill a job's record.
func BenchmarkGrowthWithHistory(b *testing.B) {
	site := func(runs int) *bench {
		t := newBenchIn(b, tmpfsDir(b), 20, minutelyJob)
		t.write("recipes/settings.yaml", "kind: Settings\nretention: 1000\n")
		for range runs - 2 {
			t.time(t.tick())
		}
		t.settle()
		return t
	}
	benchGrowth(b, site(250), site(25))
}

// benchGrowth times what reads a whole site. None of it uses the tick's cache.
func benchGrowth(b *testing.B, large, small *bench) {
	each := func(name string, measure func(*bench) time.Duration) {
		b.Run(name, func(b *testing.B) {
			large, small := large.in(b), small.in(b)
			large.compareTimes(func() time.Duration { return measure(large) }, func() time.Duration { return measure(small) })
		})
	}
	for _, command := range []string{"validate", "status", "doctor"} {
		each(command, func(t *bench) time.Duration { return t.time(t.walle(command)) })
	}
	each("overview", (*bench).firstOverview)
}

// firstOverview times a web server from its start until it has sent the overview.
func (t *bench) firstOverview() time.Duration {
	server := t.walle("web", "--listen", "127.0.0.1:0")
	stdout, err := server.StdoutPipe()
	t.check(err)
	began := time.Now()
	t.check(server.Start())
	defer func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	}()
	link, err := bufio.NewReader(stdout).ReadString('\n')
	t.check(err)
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
	origin, _, _ := strings.Cut(link, "/login")
	for _, url := range []string{strings.TrimSpace(link), origin + "/api/overview"} {
		res, err := browser.Get(url)
		t.check(err)
		_, err = io.Copy(io.Discard, res.Body)
		res.Body.Close()
		if t.check(err); res.StatusCode != http.StatusOK {
			t.Fatal(res.Request.URL.Path, ": ", res.Status)
		}
	}
	return time.Since(began)
}
