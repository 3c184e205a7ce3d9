package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state"
)

// A refusal is an error that has its own HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, message string) error { return refusal{status, errors.New(message)} }

func statusOf(err error) int {
	refused, isRefusal := errors.AsType[refusal](err)
	usage, isUsage := errors.AsType[site.UsageError](err)
	_, isDisk := errors.AsType[*fs.PathError](err)
	_, isCorrupt := errors.AsType[*state.CorruptError](err)
	switch {
	case isRefusal:
		return refused.status
	case usage.Missing:
		return http.StatusNotFound
	case isUsage:
		return http.StatusBadRequest
	case isDisk || isCorrupt:
		return http.StatusInternalServerError
	}
	return http.StatusConflict
}

type failure struct {
	Error string  `json:"error"`
	Hint  *string `json:"hint"`
}

func writeError(w http.ResponseWriter, err error) {
	message, hint := words.SplitHint(err)
	writeJSON(w, statusOf(err), failure{message, view.Maybe(hint)})
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	body, err := json.Marshal(v)
	if err != nil {
		http.Error(w, fmt.Sprint("cannot encode the answer: ", err), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n'))
}
