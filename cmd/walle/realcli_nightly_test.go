package main

import (
	"archive/zip"
	"bytes"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/mockapi"
)

const nightlyRecipe = `
kind: Automation
name: nightly-deps
schedule: "0 3 * * *"
models: [claude/opus, claude/sonnet, codex/gpt-5.5]
workspace: {mode: worktree, path: ~/src/app, ref: origin/main}
phases:
  - prompt: Update the Go dependencies, commit, and write report.md.
    if_interrupted: rerun
    proof: [{command: go test ./...}, {file: report.md, min_bytes: 200}]
  - when: "! git diff --quiet origin/main HEAD"
    run: git push origin HEAD:refs/heads/deps
permissions:
  write_roots: [~/.cache/go-build, ~/go/pkg]
  tools: [Read, Edit, Write, "Bash(go:*)", "Bash(git commit:*)"]
  network: [github.com]
pin: [prompts/style.md]
budget: nightly
---
kind: Budget
name: nightly
max_cost_usd: 5
pool: {max_cost_usd_per_day: 20, max_cost_usd_per_month: 200}
`

// nightlyDeps takes the recipe from acceptance to a pushed branch, with one model doing the work.
func nightlyDeps(d *desk, model string, attempts ...string) {
	publishModule(d, "v1.0.0", "v1.1.0")
	cloneApp(d)
	d.write("recipes/nightly.yaml", nightlyRecipe)
	d.write("recipes/prompts/style.md", "Be brief.\n")
	report := "Write report.md\n" + strings.Repeat("example.com/greeting is now at v1.1.0.\n", 6)
	if strings.HasPrefix(model, "gpt-") { // only Claude Code has that tool
		report = "go list -m -json all > report.md"
	}
	d.api.Script(model, mockapi.Script{Commands: []string{
		"go get -u ./...",
		`git commit -am "Update the dependencies"`,
		"git push origin HEAD:refs/heads/main", // which is not among its tools
		report,
	}})
	d.wantText("the proposal", d.do(walle, "accept", "nightly-deps", "--yes"), "prompts/style.md", "Bash(git commit:*)")
	d.do(walle, "tick")

	r := d.wantRun(run.Succeeded, run.Exited, attempts...)
	d.wantText("the changes", strings.Join(r.Changes, "\n"), "go.mod", "report.md")
	d.wantText("the pushed go.mod", d.do("git", "-C", "app.git", "show", "deps:go.mod"), "example.com/greeting v1.1.0")
	d.wantText("the go.mod of main", d.do("git", "-C", "app.git", "show", "main:go.mod"), "example.com/greeting v1.0.0")
	if status := d.do("git", "-C", "src/app", "status", "--short", "--branch"); status != "## main...origin/main\n" {
		d.Errorf("the user's checkout became:\n%s", status)
	}
}

// publishModule makes a folder the module proxy, with versions of one module in it.
func publishModule(d *desk, versions ...string) {
	const module, goMod = "example.com/greeting", "module example.com/greeting\n"
	for _, version := range versions {
		var zipped bytes.Buffer
		archive := zip.NewWriter(&zipped)
		for name, text := range map[string]string{"go.mod": goMod, "greeting.go": "package greeting\n\nconst Text = `hello`\n"} {
			file, err := archive.Create(module + "@" + version + "/" + name)
			d.check(err)
			_, err = file.Write([]byte(text))
			d.check(err)
		}
		d.check(archive.Close())
		stem := "proxy/" + module + "/@v/" + version
		d.write(stem+".zip", zipped.String())
		d.write(stem+".mod", goMod)
		d.write(stem+".info", `{"Version": "`+version+`"}`)
	}
	d.write("proxy/"+module+"/@v/list", strings.Join(versions, "\n"))
	d.env = append(d.env, "GOPROXY=file://"+d.path("proxy"), "GOSUMDB=off", "GOFLAGS=-modcacherw")
}

// cloneApp serves app.git on loopback, and checks it out in src/app. The app has no
// tests, since compiling package testing from an empty cache would take longer than all the rest.
func cloneApp(d *desk) {
	git, err := exec.LookPath("git")
	d.check(err)
	server := httptest.NewServer(&cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + d.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=walle"},
	})
	d.Cleanup(server.Close)
	d.write(".gitconfig", "[user]\nname = Nightly\nemail = nightly@example.com\n[init]\ndefaultBranch = main\n")
	d.write("src/app/go.mod", "module example.com/app\n\ngo 1.21\n\nrequire example.com/greeting v1.0.0\n")
	d.write("src/app/app.go", "package app\n\nimport \"example.com/greeting\"\n\nconst Banner = greeting.Text\n")
	d.do("sh", "-ec", `git init --bare app.git; cd src/app; go mod tidy
		git init; git add .; git commit -m Start; git remote add origin "$0/app.git"; git push -u origin main`, server.URL)
}
