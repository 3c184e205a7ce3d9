package mockapi

import (
	"net/http"
	"strings"
)

// What every answer costs, in tokens.
const (
	fresh      = 100
	cacheRead  = 40
	cacheWrite = 10
	output     = 20
)

func answerAnthropic(w http.ResponseWriter, t turn) {
	block, stop := object{"type": "text", "text": t.text}, "end_turn"
	start, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": t.text}
	if t.command != "" {
		tool, input := "Bash", object{"command": t.command}
		if file, ok := strings.CutPrefix(t.command, "Write "); ok { // Claude Code's own tool: a path, a line end and the content
			path, content, _ := strings.Cut(file, "\n")
			tool, input = "Write", object{"file_path": path, "content": content}
		}
		block, stop = object{"type": "tool_use", "id": "toolu_" + t.id, "name": tool, "input": input}, "tool_use"
		start = object{"type": "tool_use", "id": "toolu_" + t.id, "name": tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(input)}
	}
	message := func(content []object, stop any, output int) object {
		return object{
			"id": "msg_" + t.id, "type": "message", "role": "assistant", "model": t.Model, "content": content, "stop_reason": stop,
			"usage": object{"input_tokens": fresh, "cache_read_input_tokens": cacheRead, "cache_creation_input_tokens": cacheWrite, "output_tokens": output},
		}
	}
	if !t.stream {
		send(w, http.StatusOK, message([]object{block}, stop, output))
		return
	}
	sendEvents(w,
		object{"type": "message_start", "message": message([]object{}, nil, 1)},
		object{"type": "content_block_start", "index": 0, "content_block": start},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": output}},
		object{"type": "message_stop"})
}

func answerResponses(w http.ResponseWriter, t turn) {
	item := object{"type": "message", "id": "msg_" + t.id, "role": "assistant", "content": []object{{"type": "output_text", "text": t.text}}}
	call := object{"cmd": t.command, "login": false}
	if t.unconfined {
		call["sandbox_permissions"], call["justification"] = "require_escalated", "May I?"
	}
	switch args := encode(call); {
	case t.command == "":
	case strings.Contains(t.Body, "Run JavaScript code"): // Codex gives the models that it knows one tool, which calls the others
		item = object{"type": "custom_tool_call", "call_id": "call_" + t.id, "name": "exec", "input": "text(await tools.exec_command(" + args + "))"}
	default:
		item = object{"type": "function_call", "call_id": "call_" + t.id, "name": "exec_command", "arguments": args}
	}
	response := object{"id": "resp_" + t.id, "status": "completed", "output": []object{item}, "usage": object{
		"input_tokens": fresh + cacheRead, "input_tokens_details": object{"cached_tokens": cacheRead},
		"output_tokens": output, "total_tokens": fresh + cacheRead + output,
	}}
	if !t.stream {
		send(w, http.StatusOK, response)
		return
	}
	sendEvents(w,
		object{"type": "response.created", "response": object{"id": "resp_" + t.id}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": response})
}

func answerChat(w http.ResponseWriter, t turn) {
	send(w, http.StatusOK, object{
		"id": "chat_" + t.id, "model": t.Model,
		"choices": []object{{"finish_reason": "stop", "message": object{"role": "assistant", "content": t.text}}},
		"usage":   object{"prompt_tokens": fresh + cacheRead, "prompt_tokens_details": object{"cached_tokens": cacheRead}, "completion_tokens": output},
	})
}

func answerGemini(w http.ResponseWriter, t turn) {
	part := object{"text": t.text}
	if t.command != "" {
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": t.command}}}
	}
	response := object{
		"modelVersion": t.Model,
		"candidates":   []object{{"index": 0, "finishReason": "STOP", "content": object{"role": "model", "parts": []object{part}}}},
		"usageMetadata": object{
			"promptTokenCount": fresh + cacheRead, "cachedContentTokenCount": cacheRead,
			"candidatesTokenCount": output, "totalTokenCount": fresh + cacheRead + output,
		},
	}
	if !t.stream {
		send(w, http.StatusOK, response)
		return
	}
	sendEvents(w, response)
}
