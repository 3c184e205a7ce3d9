// Package codexhealth looks after what surrounds one launch of Codex: its skills,
// environment, MCP servers and the thread that it resumes.
//
// It must never stop a launch, and it writes nothing of Codex's but generated
// skills: config and databases are only read. It starts no Codex and stores no
// state; its caller does both.
package codexhealth

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

const maxNote = 400 // characters

// A Request describes a launch that is about to happen.
type Request struct {
	Provider  spec.Provider
	Env       []string // with the Provider's env already in it; the last value wins
	Dir       string   // where Codex will run
	Resume    string   // the thread to resume, if any
	Protected []string // MCP servers that are never disabled, besides wall-e
	Memory    Memory
	Now       time.Time
	Exec      func(context.Context, proc.Command) (proc.Result, error) // runs sqlite3
}

// A Launch is how to start Codex, and what is learnt while it runs.
type Launch struct {
	Env  []string // the whole environment
	Args []string // for `codex exec`, before any `resume`

	request  Request
	home     string // Codex's; empty if Env names none
	notes    []string
	nextScan time.Time         // zero if skills were not scanned
	optional map[string]string // Memory's key for each server that was left on and may be disabled
	failures failureLog
}

// Prepare repairs and checks what the Provider's switches allow. It never
// fails: trouble becomes a note, and the launch goes ahead.
func Prepare(ctx context.Context, r Request) *Launch {
	r.Memory = r.Memory.at(r.Now)
	l := &Launch{Env: slices.Clone(r.Env), request: r, home: provider.CodexHome(r.Env, r.Dir)}
	on := r.Provider.Health
	l.noteSwitchedOff(on)
	if on.StripOpenAIEnv {
		l.stripOpenAIEnv()
	}
	if on.RepairSkills {
		l.checkSkills(ctx)
	}
	resuming := on.CheckResume && r.Resume != ""
	if !on.ForceHTTPS && !on.MCPCooldown && !resuming {
		return l
	}
	c := l.userConfig()
	if on.ForceHTTPS {
		l.forceHTTPS(c)
	}
	if on.MCPCooldown {
		l.coolServers(c)
	}
	if resuming {
		l.checkResume(ctx, c)
	}
	return l
}

// Stderr returns where to copy Codex's stderr, which is the only place that it
// reports a failed MCP server. The writer never fails, and keeps little.
func (l *Launch) Stderr() io.Writer { return &l.failures }

// Finish ends the launch, given the thread id that Codex reported, if any. It
// returns a line for each thing done, skipped or found, and a function that adds
// the findings to the stored Memory, which other launches may have changed.
// That function may be retried on a fresh copy.
func (l *Launch) Finish(session string, now time.Time) (notes []string, remember func(*Memory)) {
	on := l.request.Provider.Health
	var seen map[string]symptoms
	if on.MCPCooldown {
		seen = l.failures.close()
		l.noteFailures(seen)
	}
	if on.CheckResume {
		l.noteNewThread(session)
	}
	return l.notes, func(m *Memory) {
		*m = m.at(now)
		if !l.nextScan.IsZero() {
			m.NextScan[l.home] = l.nextScan
		}
		for name, key := range l.optional {
			switch {
			case seen[name].failed():
				m.serverFailed(key, l.request.Now, now)
			case session != "": // without a thread, Codex never tried its servers
				m.serverWorked(key, l.request.Memory.Servers[key])
			}
		}
		m.trim(now)
	}
}

func (l *Launch) notef(format string, args ...any) {
	l.notes = append(l.notes, words.Visible(words.Line(fmt.Sprintf(format, args...), maxNote)))
}

func (l *Launch) noteSwitchedOff(on spec.LaunchHealth) {
	var off []string
	add := func(name string, on bool) {
		if !on {
			off = append(off, name)
		}
	}
	add("repair_skills", on.RepairSkills)
	add("strip_openai_env", on.StripOpenAIEnv)
	add("mcp_cooldown", on.MCPCooldown)
	add("check_resume", on.CheckResume)
	if len(off) > 0 {
		l.notef("switched off: %s", strings.Join(off, ", "))
	}
}

func (r Request) getenv(name string) string { return environ.Env(r.Env).Get(name) }

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
