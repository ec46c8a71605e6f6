"""Loopback servers that enforce the published rules of each provider, and refuse with status 400 as it would.

They take the same scripts as `tests.support.models`. Each reply comes with reasoning, so each must get it back.
`refused` lists what was turned away. `ending` is how the next replies end: "whole", "length", "filter", or "none" for
a stream that just stops.
"""

import hashlib
import json
from base64 import b64encode

from tests.support.models import Scripted, ScriptedOllama, words

KEY = "key-0123456789abcdef"


def events(*items, named=True):
    lines = [(f"event: {item['type']}\n" if named else "") + f"data: {json.dumps(item)}\n\n" for item in items]
    return 200, "".join(lines), "text/event-stream"


class Strict(Scripted):
    provider = model = key_setting = url_setting = url_path = ""

    def __init__(self, serve, *script, name=None):
        super().__init__(serve, *script, name=name or self.model)
        self.refused, self.ending, self._issued = [], "whole", {}
        self._settings = {
            "model": f"{self.provider}:{self.name}",
            self.key_setting: KEY,
            self.url_setting: self.server.url + self.url_path,
        }

    def prompt(self, index=-1):
        return json.dumps(self.chats[index], ensure_ascii=False)

    def _handle(self, request):
        if not any(KEY in value for value in request.headers.values()):
            return 401, {"error": {"code": 401, "message": "Invalid key"}}
        if request.body is None:
            return self._describe()
        request.body["stream"] = request.body.get("stream") or "streamGenerateContent" in request.path
        if problem := self._problem(request):
            self.refused.append(problem)
            return 400, {"type": "error", "error": {"code": 400, "type": "invalid_request_error", "message": problem}}
        return self._chat(request.body)

    def _describe(self):
        return {"id": self.name, "name": self.name, "data": [{"id": self.name}]}

    def _call_ids(self, calls):
        return [(f"call_{next(self._ids)}", each) for each in calls]


class Gpt(Strict):
    """Takes tools only through the Responses API, and keeps nothing, so reasoning must come back encrypted."""

    provider, model, url_path = "openai", "gpt-5.6", "/v1"
    key_setting, url_setting = "openai_api_key", "openai_base_url"

    def tools(self, index=-1):
        return [tool["name"] for tool in self.chats[index].get("tools") or ()]

    def _problem(self, request):
        body = request.body
        if "temperature" in body:
            return "Unsupported parameter: temperature"
        if request.path != "/v1/responses":
            return "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses."
        thoughts = {item["id"]: item.get("encrypted_content") for item in body["input"] if item["type"] == "reasoning"}
        if not all(thoughts.values()):
            return "Item not found. Items are not persisted when store is false."
        calls = [item["call_id"] for item in body["input"] if item["type"] == "function_call"]
        if calls != [item["call_id"] for item in body["input"] if item["type"] == "function_call_output"]:
            return "No tool output found for function call."
        if any(self._issued.get(each) not in thoughts for each in calls):
            return "A function_call was provided without its required reasoning item."
        return None

    def _send(self, body, text, calls):
        number = next(self._ids)
        thought = {"type": "reasoning", "id": f"rs_{number}", "summary": []}
        if "reasoning.encrypted_content" in body.get("include", ()):
            thought["encrypted_content"] = f"sealed{number}"
        output = [thought]
        for call_id, each in self._call_ids(calls):
            self._issued[call_id] = thought["id"]
            made = {"id": f"fc_{call_id}", "call_id": call_id, "name": each.name, "status": "completed"}
            output.append({"type": "function_call", **made, "arguments": json.dumps(each.arguments)})
        if text:
            content = [{"type": "output_text", "text": text, "annotations": []}]
            output.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content})
        reason = {"length": "max_output_tokens", "filter": "content_filter"}.get(self.ending)
        response = {
            "id": f"resp_{number}",
            "object": "response",
            "created_at": 0,
            "model": self.name,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
        }
        return events(*self._streamed(response)) if body["stream"] else response

    def _streamed(self, response):
        yield {"type": "response.created", "response": response | {"output": [], "status": "in_progress"}}
        for index, item in enumerate(response["output"]):
            at = {"output_index": index, "item_id": item["id"]}
            empty = {"function_call": {"arguments": ""}, "message": {"content": []}}.get(item["type"], {})
            yield {"type": "response.output_item.added", **at, "item": item | empty}
            if item["type"] == "function_call":
                yield {"type": "response.function_call_arguments.delta", **at, "delta": item["arguments"]}
            for word in words(item["content"][0]["text"]) if item["type"] == "message" else ():
                yield {"type": "response.output_text.delta", **at, "content_index": 0, "delta": word}
            yield {"type": "response.output_item.done", **at, "item": item}
        if self.ending != "none":
            yield {"type": f"response.{response['status']}", "response": response}


class Claude(Strict):
    """A thinking block is bound to the model, the system prompt, the tools and the messages before it."""

    provider, model = "anthropic", "claude-sonnet-5-5"
    key_setting, url_setting = "anthropic_api_key", "anthropic_base_url"

    def tools(self, index=-1):
        return [tool["name"] for tool in self.chats[index].get("tools") or ()]

    def _signature(self, body, messages):
        bound = json.dumps([body["model"], body.get("system"), body.get("tools"), messages], sort_keys=True)
        return hashlib.sha256(bound.encode()).hexdigest()

    def _problem(self, request):
        body = request.body
        if "temperature" in body:
            return "temperature is deprecated for this model."
        if body.get("tool_choice", {}).get("type") in ("any", "tool"):
            return "Thinking may not be enabled when tool_choice forces tool use."
        for at, message in enumerate(body["messages"]):
            blocks = {block["type"]: block for block in message["content"] if isinstance(block, dict)}
            if not message["content"]:
                return f"messages.{at}: content must not be empty."
            if "tool_use" in blocks and not ("thinking" in blocks and body.get("tools")):
                return f"messages.{at}: a tool_use block needs its thinking block, and tools."
            if "thinking" in blocks and blocks["thinking"]["signature"] != self._signature(body, body["messages"][:at]):
                return f"messages.{at}: Invalid signature. The block is bound to a different conversation."
        return None

    def _send(self, body, text, calls):
        blocks = [{"type": "thinking", "thinking": "Let me see.", "signature": self._signature(body, body["messages"])}]
        blocks += [{"type": "text", "text": text}] if text else []
        for call_id, each in self._call_ids(calls):
            blocks.append({"type": "tool_use", "id": call_id, "name": each.name, "input": each.arguments})
        reason = {"length": "max_tokens", "filter": "refusal"}.get(self.ending, "tool_use" if calls else "end_turn")
        message = {
            "id": f"msg_{next(self._ids)}",
            "type": "message",
            "role": "assistant",
            "model": self.name,
            "content": blocks,
            "stop_reason": reason,
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }
        return events(*self._streamed(message)) if body["stream"] else message

    def _streamed(self, message):
        yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
        for index, block in enumerate(message["content"]):
            if block["type"] == "thinking":
                empty = {"thinking": "", "signature": ""}
                deltas = [{"type": f"{name}_delta", name: block[name]} for name in empty]
            elif block["type"] == "text":
                empty, deltas = {"text": ""}, [{"type": "text_delta", "text": word} for word in words(block["text"])]
            else:
                empty, deltas = (
                    {"input": {}},
                    [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}],
                )
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        if self.ending != "none":
            yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
            yield {"type": "message_stop"}


class Gemini(Strict):
    """The first call of each reply has a thought signature, which must come back with it."""

    provider, model = "google_genai", "gemini-3.8-flash"
    key_setting, url_setting = "google_api_key", "google_gemini_base_url"

    def tools(self, index=-1):
        return [each["name"] for tool in self.chats[index].get("tools") or () for each in tool["functionDeclarations"]]

    def _problem(self, request):
        if "temperature" in request.body.get("generationConfig", {}):
            return "temperature is not supported."
        for content in request.body["contents"]:
            calls = [part for part in content["parts"] if "functionCall" in part]
            if calls and calls[0].get("thoughtSignature") not in self._issued:
                return "Function call is missing a thought_signature in functionCall parts."
        return None

    def _send(self, body, text, calls):
        parts = [{"text": text}] if text else []
        parts += [{"functionCall": {"name": each.name, "args": each.arguments}} for each in calls]
        signature = b64encode(f"sign{next(self._ids):05}".encode()).decode()
        self._issued[signature] = parts[0]["thoughtSignature"] = signature
        reason = {"whole": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}.get(self.ending)
        reply = {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
        }
        return events(reply, named=False) if body["stream"] else reply


class DeepSeek(Strict):
    """`reasoning_content` must come back with each call."""

    provider, model, url_path = "deepseek", "deepseek-flash", "/v1"
    key_setting, url_setting = "deepseek_api_key", "deepseek_api_base"

    def _problem(self, request):
        if request.body.get("tool_choice") not in (None, "auto"):
            return "Thinking mode does not support this tool_choice."
        for message in request.body["messages"]:
            if message.get("tool_calls") and message.get("reasoning_content") not in self._issued:
                return "The reasoning_content in the thinking mode must be passed back to the API."
        return None

    def _send(self, body, text, calls):
        thought = self._issued[f"Thought {len(self._issued)}."] = f"Thought {len(self._issued)}."
        message = {"role": "assistant", "content": text, "reasoning_content": thought}
        for index, (call_id, each) in enumerate(self._call_ids(calls)):
            function = {"name": each.name, "arguments": json.dumps(each.arguments)}
            made = {"index": index, "id": call_id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(made)
        reason = {"whole": "tool_calls" if calls else "stop", "length": "length", "filter": "content_filter"}
        choice = {
            "index": 0,
            "finish_reason": reason.get(self.ending),
            "delta" if body["stream"] else "message": message,
        }
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        reply = {"id": f"chat{next(self._ids)}", "created": 0, "model": self.name, "choices": [choice], "usage": usage}
        return events(reply, named=False) if body["stream"] else reply


class Gemma(ScriptedOllama):
    """A model on Ollama that thinks, and whose template needs the name of each result's tool."""

    def __init__(self, serve, *script):
        super().__init__(
            serve, *script, name="gemma4", installed={"gemma4": ("26B", ["completion", "tools", "thinking"])}
        )
        self.refused, self.ending = [], "whole"

    def _chat(self, body):
        for message in body["messages"]:
            if message["role"] == "tool" and not message.get("tool_name"):
                self.refused.append("A result has no tool_name.")
            if message.get("tool_calls") and not message.get("thinking"):
                self.refused.append("A call has lost its thinking.")
        return super()._chat(body)

    def _send(self, body, text, calls):
        status, stream, kind = super()._send(body, text, calls)
        *lines, last = stream.splitlines()
        thought = json.dumps({"model": "gemma4", "message": {"role": "assistant", "content": "", "thinking": "Hm."}})
        end = {"whole": [last], "none": []}.get(self.ending, [last.replace('"stop"', '"length"')])
        return status, "\n".join([thought, *lines, *end]) + "\n", kind


HOSTED = [Gpt, Claude, Gemini, DeepSeek]
PROVIDERS = [*HOSTED, Gemma]
