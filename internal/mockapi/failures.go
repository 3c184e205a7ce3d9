package mockapi

import "net/http"

// A failure has a status, a code for each vendor, and words.
type failure struct {
	status                    int
	anthropic, openAI, gemini string
	message                   string
}

func failureOf(behaviour string) (failure, bool) {
	f, ok := map[string]failure{
		"400":     {400, "invalid_request_error", "", "INVALID_ARGUMENT", "9000 tokens is more than this model can hold"},
		"401":     {401, "authentication_error", "invalid_api_key", "UNAUTHENTICATED", "That key is not one of ours."},
		"404":     {404, "not_found_error", "model_not_found", "NOT_FOUND", "The model does not exist."},
		"429":     {429, "rate_limit_error", "rate_limit_exceeded", "RESOURCE_EXHAUSTED", "Rate limit reached."},
		"500":     {500, "api_error", "server_error", "INTERNAL", "Internal server error"},
		"503":     {503, "api_error", "server_is_overloaded", "UNAVAILABLE", "The server is overloaded."},
		"quota":   {429, "invalid_request_error", "insufficient_quota", "RESOURCE_EXHAUSTED", "You exceeded your current quota."},
		"context": {400, "invalid_request_error", "context_length_exceeded", "INVALID_ARGUMENT", "prompt is too long: 250000 tokens > 200000 maximum"},
	}[behaviour]
	return f, ok
}

func failAnthropic(w http.ResponseWriter, t turn, f failure) {
	if t.behaviour == "quota" {
		f.status, f.message = http.StatusBadRequest, "Your credit balance is too low to access the API."
	}
	send(w, f.status, object{"type": "error", "error": object{"type": f.anthropic, "message": f.message}})
}

func failOpenAI(w http.ResponseWriter, _ turn, f failure) {
	send(w, f.status, object{"error": object{"type": f.openAI, "code": f.openAI, "message": f.message}})
}

func failGemini(w http.ResponseWriter, t turn, f failure) {
	e := object{"code": f.status, "status": f.gemini, "message": f.message}
	if t.behaviour == "quota" {
		e["details"] = []object{{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}}}}
	}
	send(w, f.status, object{"error": e})
}
