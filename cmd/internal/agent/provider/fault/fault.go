// Package fault says whose fault a failure was, from an HTTP status and the
// words that came with it. It only reads: what to do next is its caller's choice.
package fault

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
)

// Classify returns the class of a failure, or "" if nothing tells. A status of
// 0 is looked for in the text.
func Classify(status int, text string) run.Class {
	if status == 0 {
		status = statusIn(text)
	}
	// Vendors send several kinds of failure under these statuses, so the words decide.
	said := byWords(text)
	switch {
	case said == run.TaskFailed, said == run.QuotaExceeded, status < http.StatusMultipleChoices:
		return said
	case status == http.StatusBadRequest && (said == run.AuthError || said == run.ModelUnavailable):
		return said
	case status == http.StatusForbidden && said == run.ModelUnavailable:
		return said
	}
	return byStatus(status)
}

func byStatus(status int) run.Class {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		return run.AuthError
	case http.StatusPaymentRequired:
		return run.QuotaExceeded
	case http.StatusNotFound, http.StatusGone:
		return run.ModelUnavailable
	case http.StatusRequestTimeout, http.StatusGatewayTimeout:
		return run.Timeout
	case http.StatusTooManyRequests:
		return run.RateLimited
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		// The route is up and refused this request. That covers every wording of "too long".
		return run.TaskFailed
	}
	return run.ProviderUnavailable
}

type wording struct {
	class   run.Class
	pattern *regexp.Regexp
}

// wordings are tried in order: a message about quota often mentions a rate too.
var wordings = sync.OnceValue(func() []wording {
	of := func(class run.Class, phrases ...string) wording {
		return wording{class, regexp.MustCompile("(?i)" + strings.Join(phrases, "|"))}
	}
	return []wording{
		of(run.TaskFailed, `context[ _-](length|window|size|limit)`, `(prompt|input|request|message)s?[ _](is |was |are )?too[ _](long|large|big)`,
			`(input token count|prompt|input)\b.{0,40}exceeds the max`, `maximum (prompt|input|sequence) length`, `reduce the length`),
		of(run.QuotaExceeded, `insufficient[ _](quota|credit|balance|funds)`, `quota exceeded\. check`, `^\W*quota exceeded\W*$`, `(daily|monthly) quota`,
			`credit balance`, `out of credits`, `usage limit`, `hit your .{0,20}limit`, `spend(ing)? (limit|cap)`, `billing_(error|hard_limit)`),
		of(run.RateLimited, `rate[ _-]?limit`, `too many requests`, `resource.{1,10}exhausted`, `quota exceeded for .*(per.?minute|retry in)`, `throttl`),
		of(run.QuotaExceeded, `quota[ _]exceeded`, `exceeded your (current )?quota`),
		of(run.AuthError, `unauthori[sz]ed`, `unauthenticated`, `authentication[ _](error|failed|required)`, `(invalid|incorrect|missing|no)[ _](x-)?api[ _-]?key`,
			`api key (is )?(not valid|expired|invalid)`, `not logged in`, `(log|sign) ?in again`, `(login|token|credentials?) (has |have |is )?(expired|revoked)`,
			`refresh token`, `missing environment variable`, `set an auth method`),
		of(run.ModelUnavailable, `model_not_found`, `\bmodels?\b.{0,80}(not found|does not exist|not supported|not available)`, `(unknown|invalid|no such) model`, `access to model`),
		of(run.Timeout, `timed out`, `\btimeout\b`, `ETIMEDOUT`, `deadline exceeded`),
		of(run.Network, `connection (refused|reset|failed|error)`, `ECONN(REFUSED|RESET)`, `ENOTFOUND`, `EAI_AGAIN`, `E(NET|HOST)UNREACH`, `network is unreachable`,
			`no route to host`, `no such host`, `could not resolve`, `name resolution`, `(unable|failed) to connect`, `fetch failed`, `stream disconnected`, `error sending request`),
		of(run.ProviderUnavailable, `overloaded`, `high demand`, `at capacity`, `service unavailable`, `bad gateway`, `internal (server )?error`, `server_error`),
	}
})

func byWords(text string) run.Class {
	for _, w := range wordings() {
		if w.pattern.MatchString(text) {
			return w.class
		}
	}
	return ""
}

// A bare number is a status only where it could hardly be a line, a port or a count.
var statusPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)(?:\b(?:status|code|http(?:/[\d.]+)?|error|returned|got)\W{1,3}([45]\d\d)|(?:^|: |\()(40[1-4]|429|50[0234]|529))(?:$|[\s:,;)}]|\.(?:\s|$))`)
})

func statusIn(text string) int {
	m := statusPattern().FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	status, _ := strconv.Atoi(m[1] + m[2])
	return status
}

var waitPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:try again|retry|reset) (?:in|after) ((?:[\d.]+ ?(?:ms|h|m|s)[a-z]* ?)+)`)
})

// Wait returns how long a message such as "try again in 2s" asks for, or 0.
func Wait(text string) time.Duration {
	m := waitPattern().FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	units := strings.NewReplacer(" ", "", "milliseconds", "ms", "seconds", "s", "second", "s", "minutes", "m", "minute", "m", "hours", "h", "hour", "h")
	d, _ := time.ParseDuration(units.Replace(strings.ToLower(m[1])))
	return d
}
