package main

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/walle/walle/spec/webhook"
)

// Each server listens on loopback, puts its URL in the variable NAME, and writes
// what it receives to NAME.log before it answers, for `lines` and `grep`.
func init() {
	scriptCommands["serve"] = cmdServe
	scriptCommands["servesigned"] = cmdServeSigned
	scriptCommands["servemail"] = cmdServeMail
	scriptCommands["replace"] = cmdReplace
}

// serve NAME STATUS [BODY] starts an HTTP server, or changes a server's answer. The
// status "hang" holds requests until the next change. Each request is one line of
// the log: STATUS METHOD PATH "BODY".
func cmdServe(ts *testscript.TestScript, _ bool, args []string) {
	e := endpoint(ts.MkAbs(args[0]))
	ts.Check(e.set(args[1], strings.Join(args[2:], " ")))
	if ts.Getenv(args[0]) != "" {
		return
	}
	publish(ts, args[0], httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		e.answer(w, r, fmt.Sprintf("%s %s %q", r.Method, r.URL.Path, body))
	})))
}

// servesigned NAME SECRET starts an HTTPS receiver of signed webhooks, which walle
// trusts on Linux. It answers 200 until `serve` says otherwise, and 401 to a request
// that does not verify. Each request is one line of the log: STATUS KEY BODY.
func cmdServeSigned(ts *testscript.TestScript, _ bool, args []string) {
	e := endpoint(ts.MkAbs(args[0]))
	ts.Check(e.set("200", ""))
	var nonces sync.Map
	verifier := webhook.Verifier{Secret: args[1], Remember: func(_ context.Context, nonce string, _ time.Time) (bool, error) {
		_, seen := nonces.LoadOrStore(nonce, true)
		return !seen, nil
	}}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, body, err := verifier.Verify(r)
		if err != nil {
			e.log("401 " + err.Error())
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		e.answer(w, r, key+" "+string(body))
	}))
	publish(ts, args[0], server)
	authority := string(e) + ".pem"
	ts.Check(os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	ts.Setenv("SSL_CERT_FILE", authority)
}

func publish(ts *testscript.TestScript, name string, server *httptest.Server) {
	ts.Setenv(name, server.URL)
	ts.Defer(func() {
		server.CloseClientConnections() // or Close would wait for a request that hangs
		server.Close()
	})
}

// An endpoint is the stem of the files that hold a server's answer and its log.
type endpoint string

// set renames, so that a request that hangs never reads half an answer.
func (e endpoint) set(status, body string) error {
	if err := os.WriteFile(string(e)+".next", []byte(status+" "+body), 0o600); err != nil {
		return err
	}
	return os.Rename(string(e)+".next", string(e)+".answer")
}

func (e endpoint) get() (status, body string) {
	text, _ := os.ReadFile(string(e) + ".answer")
	status, body, _ = strings.Cut(string(text), " ")
	return status, body
}

func (e endpoint) answer(w http.ResponseWriter, r *http.Request, request string) {
	status, body := e.get()
	e.log(status + " " + request)
	for status == "hang" && r.Context().Err() == nil {
		time.Sleep(10 * time.Millisecond)
		status, body = e.get()
	}
	if code, err := strconv.Atoi(status); err == nil {
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func (e endpoint) log(line string) {
	if f, err := os.OpenFile(string(e)+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		fmt.Fprintln(f, line)
		f.Close()
	}
}

// servemail NAME starts an SMTP server. The log has each envelope and mail in full.
func cmdServeMail(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Defer(func() { listener.Close() })
	ts.Setenv(args[0], "smtp://"+listener.Addr().String())
	e := endpoint(ts.MkAbs(args[0]))
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go e.takeMail(textproto.NewConn(conn))
		}
	}()
}

func (e endpoint) takeMail(c *textproto.Conn) {
	defer c.Close()
	for reply := "220 ready"; c.PrintfLine("%s", reply) == nil; {
		line, err := c.ReadLine()
		if err != nil {
			return
		}
		reply = "250 ok"
		switch verb, _, _ := strings.Cut(line, " "); verb {
		case "MAIL", "RCPT":
			e.log(line)
		case "DATA":
			_ = c.PrintfLine("354 go on")
			mail, _ := c.ReadDotBytes()
			e.log(string(mail))
		case "QUIT":
			reply = "221 bye"
		}
	}
}

// replace FILE OLD NEW edits a file in place, as to give a recipe a server's URL.
func cmdReplace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}
