// Package mockapi imitates the model APIs of Anthropic, OpenAI and Google on
// loopback, well enough for the real CLIs. It is for tests alone, and its errors
// are imitations of the vendors' and not recordings.
//
// A model without a Script behaves as its name says:
//
//	ok       answers "Done.", as does any name not listed here
//	empty    answers with no text
//	hang     never answers
//	401, 404, 429, 500, 503
//	         fails with that status; 429 with Retry-After: 1
//	quota    is out of credit
//	context  says that the prompt is too long
//	400      says so in words that no vendor uses
//
// Every answer costs 100 fresh input tokens, 40 cache reads and 20 of output, and
// from Anthropic 10 cache writes as well.
package mockapi

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// A Server is a running mock.
type Server struct {
	URL string // for Claude Code and Gemini CLI; Codex takes URL + "/v1"

	http    *httptest.Server
	closing chan struct{}

	mu       sync.Mutex
	scripts  map[string][]*Script
	requests []Request
}

// A Script is what a model does in a conversation. Its place in Commands is the
// number of tool results in the request, so a resumed session goes on from there.
type Script struct {
	When     string   // it applies only to requests that hold this text
	First    []string // behaviours for the first requests, one each
	Commands []string // shell commands to call, one to a response; for Anthropic, "Write PATH\nCONTENT" calls that tool
	Text     string   // the final answer; "Done." if empty
	Then     string   // a behaviour in place of the final answer

	Unconfined bool // Codex asks to run the commands outside its sandbox
}

// A Request is one that asked a model for a response.
type Request struct {
	Model, Path, Body string
	Header            http.Header
}

// Start starts a Server.
func Start() *Server {
	s := &Server{closing: make(chan struct{}), scripts: map[string][]*Script{}}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	return s
}

// Close stops the Server, and ends the requests that hang.
func (s *Server) Close() {
	close(s.closing)
	s.http.Close()
}

// Script sets what a model does. Of the scripts that apply, the latest wins.
func (s *Server) Script(model string, script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[model] = append(s.scripts[model], &script)
}

// Requests returns those received so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// A turn is one response: a command to call, or else text, unless its behaviour is a failure.
type turn struct {
	Request
	id            string
	stream        bool
	unconfined    bool
	behaviour     string
	command, text string
}

// A vendor writes turns in one API's form.
type vendor struct {
	result string // marks a tool's result in a request
	answer func(http.ResponseWriter, turn)
	fail   func(http.ResponseWriter, turn, failure)
}

func vendorAt(path string) (vendor, bool) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return vendor{`"type":"tool_result"`, answerAnthropic, failAnthropic}, true
	case strings.HasSuffix(path, "/responses"):
		return vendor{`_call_output"`, answerResponses, failOpenAI}, true
	case strings.HasSuffix(path, "/chat/completions"):
		return vendor{`"role":"tool"`, answerChat, failOpenAI}, true
	case strings.HasSuffix(strings.ToLower(path), "generatecontent"):
		return vendor{`"functionResponse":`, answerGemini, failGemini}, true
	}
	return vendor{}, false
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	v, ok := vendorAt(r.URL.Path)
	switch {
	case r.Header.Get("Upgrade") != "": // this sends Codex from WebSocket to HTTP
		w.WriteHeader(http.StatusUpgradeRequired)
		return
	case !ok || r.Method != http.MethodPost:
		http.NotFound(w, r)
		return
	}
	t := s.next(read(r), v)
	switch f, failed := failureOf(t.behaviour); {
	case t.behaviour == "429":
		w.Header().Set("Retry-After", "1")
		v.fail(w, t, f)
	case failed:
		v.fail(w, t, f)
	case t.behaviour == "hang":
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
	default:
		v.answer(w, t)
	}
}

func read(r *http.Request) turn {
	body, _ := io.ReadAll(r.Body)
	var asked struct {
		Model  string
		Stream bool
	}
	_ = json.Unmarshal(body, &asked)
	if _, call, ok := strings.Cut(r.URL.Path, "/models/"); ok {
		asked.Model, _, _ = strings.Cut(call, ":")
		asked.Stream = strings.Contains(call, ":stream")
	}
	return turn{Request: Request{asked.Model, r.URL.Path, string(body), r.Header}, stream: asked.Stream}
}

// next records a request and decides its response.
func (s *Server) next(t turn, v vendor) turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, t.Request)
	t.id = rand.Text()
	script := &Script{Then: t.Model}
	for _, candidate := range s.scripts[t.Model] {
		if strings.Contains(t.Body, candidate.When) {
			script = candidate
		}
	}
	switch done := strings.Count(t.Body, v.result); {
	case len(script.First) > 0:
		t.behaviour, script.First = script.First[0], script.First[1:]
	case done < len(script.Commands):
		t.command, t.unconfined = script.Commands[done], script.Unconfined
	default:
		t.behaviour = script.Then
	}
	if t.behaviour != "empty" {
		t.text = cmp.Or(script.Text, "Done.")
	}
	return t
}

// An object is JSON in a vendor's form.
type object = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v) // it is all plain data
	return string(data)
}

func send(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(body))
}

func sendEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if name, ok := e["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(e))
	}
}
