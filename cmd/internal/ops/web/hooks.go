package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/spec/webhook"
)

// hook hands a signed request to a webhook job. Until the signature holds, the
// answer is the same whether or not there is such a job.
func (s *Server) hook(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, action.MaxEventBytes))
	if err != nil {
		writeError(w, badBody(err))
		return
	}
	switch receipt, err := s.receive(r, body); {
	case err == nil:
		writeJSON(w, http.StatusAccepted, receipt)
	case errors.Is(err, errPing):
		w.WriteHeader(http.StatusNoContent)
	case errors.Is(err, job.ErrBacklog):
		w.Header().Set("Retry-After", "60")
		writeError(w, refusal{http.StatusTooManyRequests, err})
	default:
		writeError(w, err)
	}
}

var errPing = errors.New("it is only GitHub's test of a new hook")

// isPing goes by the body, since the header that names GitHub's event is not signed.
func isPing(body []byte) bool {
	if form, isForm := bytes.CutPrefix(body, []byte("payload=")); isForm {
		text, _ := url.QueryUnescape(string(form)) // what cannot be read is no ping
		body = []byte(text)
	}
	var ping struct {
		Zen    string `json:"zen"`
		HookID int64  `json:"hook_id"`
	}
	return json.Unmarshal(body, &ping) == nil && ping.Zen != "" && ping.HookID != 0
}

func (s *Server) receive(r *http.Request, body []byte) (action.Receipt, error) {
	opened, _, err := s.Source.Open()
	if err != nil {
		return action.Receipt{}, refuse(http.StatusServiceUnavailable, "events cannot be taken just now")
	}
	j, secret := opened.Set.Job(r.PathValue("name")), ""
	if j != nil {
		secret = secrets.Hook(j, opened.Set.Settings)
	}
	if secret == "" && j != nil {
		s.noteNoSecret(j)
	}
	// With no secret the work is still done, so that the time taken says little.
	id, err := webhook.Identify(cmp.Or(secret, rand.Text()), r.Header, body, time.Now())
	switch {
	case errors.Is(err, webhook.ErrStale):
		return action.Receipt{}, refusal{http.StatusUnauthorized, err}
	case err != nil:
		return action.Receipt{}, refusal{http.StatusUnauthorized, webhook.ErrSignature}
	case len(j.Problems) > 0:
		return action.Receipt{}, refuse(http.StatusServiceUnavailable, j.Name+" has an invalid recipe")
	case isPing(body):
		return action.Receipt{}, errPing
	case opened.Barred != nil || opened.Reach() != nil:
		return action.Receipt{}, refuse(http.StatusServiceUnavailable, "events cannot be taken just now")
	case !acceptedSecret(opened, j):
		return action.Receipt{}, errors.New(j.Name + " has not been accepted with this secret\n  hint: walle accept " + j.Name)
	}
	return action.Trigger(opened, j.Name, id, strings.TrimPrefix(string(body), "\ufeff"))
}

// noteNoSecret tells the owner, once, what the sender must not be told.
func (s *Server) noteNoSecret(j *spec.Job) {
	if j.Trigger == nil || j.Trigger.Webhook == nil {
		return
	}
	why := "its webhook has no secret_env"
	if name := j.Trigger.Webhook.SecretEnv; name != "" {
		why = name + " is not set\n  hint: put it in the Settings' env_file"
	}
	if _, told := s.noted.LoadOrStore(j.Name+why, true); !told {
		s.Note("every POST to /hooks/%s is refused, as %s", j.Name, why)
	}
}

func (s *Server) onlyPost(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Allow", http.MethodPost)
	writeError(w, refuse(http.StatusMethodNotAllowed, "a hook takes only POST"))
}

// acceptedSecret reports whether a person has agreed to this sender. Any other
// change to the job leaves its events waiting, since GitHub does not send one twice.
func acceptedSecret(s *site.Site, j *spec.Job) bool {
	if !j.RequireAcceptance {
		return true
	}
	p := view.ProposalOf(s, j)
	return p.Accepted || len(p.Changes) > 0 && !slices.ContainsFunc(p.Changes, func(c authority.Change) bool { return c.Name == authority.HookSecret })
}
