"""Scripted Ollama and OpenAI servers on loopback, for the real clients to talk to.

    model = ScriptedOllama(serve, call("get_stock_quote", ticker="AAPL"), "Apple is up.")
    ask("How is Apple?", settings=model.settings())       # or: monkeypatch the variables in model.environment

Each chat request takes the next reply of the script, and the last one repeats. A reply is text, a `call(...)`, a list
of calls, an HTTP reply `(status, body)`, or a function from the request's body to one of those. When a request asks
for a JSON schema, calls go out as constrained JSON. Every reply counts as 100 input and 10 output tokens.
"""

import json
import re
from dataclasses import dataclass
from itertools import count

# The sample market, and no embedder to load.
OFFLINE = {"market": {"providers": ["sample"]}, "selection": {"embeddings": "none"}}


@dataclass
class ScriptedCall:
    name: str
    arguments: object


def call(name, raw=None, /, **arguments):
    """`raw` is sent in place of the arguments as it is, for malformed JSON."""
    return ScriptedCall(name, arguments if raw is None else raw)


class Scripted:
    def __init__(self, serve, *script, name):
        self.script = list(script)
        self.name = name
        self.chats = []
        self._ids = count(1)
        self.server = serve(self._handle)

    def settings(self, **more):
        """Settings for this model on the sample market, with direct answers off and no embedder to load."""
        return {**OFFLINE, "direct": False, **self._settings, **more}

    @property
    def environment(self):
        return {("FINAGENT_MODEL" if name == "model" else name.upper()): v for name, v in self._settings.items()}

    def prompt(self, index=-1):
        """All the text of one chat request."""
        return "\n".join(message.get("content") or "" for message in self.chats[index]["messages"])

    def tools(self, index=-1):
        """The names of the tools in one chat request."""
        return [tool["function"]["name"] for tool in self.chats[index].get("tools") or ()]

    def _chat(self, body):
        self.chats.append(body)
        reply = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, tuple):
            return reply
        if isinstance(reply, str):
            return self._send(body, reply, [])
        calls = reply if isinstance(reply, list) else [reply]
        if body.get("format") or body.get("response_format"):
            return self._send(body, json.dumps({"calls": [vars(each) for each in calls]}), [])
        return self._send(body, "", calls)


class ScriptedOllama(Scripted):
    """`installed` maps each model's name to its size and capabilities, such as `("4.0B", ["completion", "tools"])`."""

    def __init__(self, serve, *script, name="qwen3:4b", size="4.0B", tools=True, installed=None, window=32768):
        super().__init__(serve, *script, name=name)
        self.installed = {name: (size, ["completion", *["tools"] * tools])} if installed is None else installed
        self.window = window
        self._settings = {"model": f"ollama:{name}", "ollama_host": self.server.url}

    def _handle(self, request):
        if request.path == "/api/tags":
            return {"models": [{"name": name, "model": name} for name in self.installed]}
        name = request.body["model"]
        if name not in self.installed:
            return 404, {"error": f"model '{name}' not found"}
        size, capabilities = self.installed[name]
        if request.path == "/api/show":
            info = {"llama.context_length": self.window}
            return {"details": {"parameter_size": size}, "capabilities": capabilities, "model_info": info}
        if request.body.get("tools") and "tools" not in capabilities:
            return 400, {"error": f"{name} does not support tools"}
        return self._chat(request.body)

    def _send(self, body, text, calls):
        messages = [{"content": word} for word in words(text)]
        if calls:
            messages.append({"content": "", "tool_calls": [{"function": vars(each)} for each in calls]})
        lines = [{"message": {"role": "assistant", **message}, "done": False} for message in messages]
        end = {"done": True, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 10}
        lines.append({"message": {"role": "assistant", "content": ""}, **end})
        stream = "".join(json.dumps({"model": body["model"], **line}) + "\n" for line in lines)
        return 200, stream, "application/x-ndjson"


class ScriptedOpenAI(Scripted):
    """Like the real service, it refuses a conversation in which a tool call has no result."""

    def __init__(self, serve, *script, name="test-model", key="sk-test-0123456789"):
        super().__init__(serve, *script, name=name)
        self._settings = {"model": f"openai:{name}", "openai_base_url": f"{self.server.url}/v1"}
        self._settings |= {"openai_api_key": key} if key else {}

    def _handle(self, request):
        if request.path == "/v1/models":
            return {"object": "list", "data": [{"id": self.name, "object": "model", "created": 0, "owned_by": "test"}]}
        messages = request.body["messages"]
        asked = [each["id"] for message in messages for each in message.get("tool_calls") or ()]
        if sorted(asked) != sorted(message["tool_call_id"] for message in messages if message["role"] == "tool"):
            return 400, {"error": {"message": "Each tool call must be followed by its result."}}
        return self._chat(request.body)

    def _send(self, body, text, calls):
        sent = [
            {
                "index": index,
                "id": f"call_{next(self._ids)}",
                "type": "function",
                "function": {
                    "name": each.name,
                    "arguments": each.arguments if isinstance(each.arguments, str) else json.dumps(each.arguments),
                },
            }
            for index, each in enumerate(calls)
        ]
        head = {"id": f"chatcmpl-{next(self._ids)}", "created": 0, "model": body["model"]}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
        if not body.get("stream"):
            message = {"role": "assistant", "content": text or None, **({"tool_calls": sent} if sent else {})}
            return {**head, "object": "chat.completion", "choices": [{**end, "message": message}], "usage": usage}
        deltas = [{"role": "assistant"}, *({"content": word} for word in words(text))]
        deltas += [{"tool_calls": [each]} for each in sent]
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        chunks += [{"choices": [{**end, "delta": {}}]}, {"choices": [], "usage": usage}]
        events = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
        return 200, "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]), "text/event-stream"


def words(text):
    return re.findall(r"\s*\S+|\s+$", text)
