"""The tokens of a small model's first prompt: python -m benchmarks.selection_prompt

Each tool's first and longest example is put to a made-up Ollama server on loopback. The request is written out as
scripts/Modelfile would write it, and counted by SmolLM2's tokenizer, which is downloaded once.
"""

import json
import tempfile
from statistics import median

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from finagent import TOOL_EXAMPLES, Settings
from finagent.agent.session import Session
from tests.support.models import ScriptedOllama
from tests.support.server import Server

TOOLS = """

You have access to the following tools:
<tools>%s</tools>

A tool call is your whole reply, and looks like this:
<tool_call>[
{"name": "func_name1", "arguments": {"argument1": "value1"}}
]</tool_call>"""


def written_out(request):
    tools = TOOLS % json.dumps(request["tools"], separators=(",", ":")) if request.get("tools") else ""
    turns = (
        f"<|im_start|>{each['role']}\n{each['content']}{tools if each['role'] == 'system' else ''}<|im_end|>\n"
        for each in request["messages"]
    )
    return "".join(turns) + "<|im_start|>assistant\n"


def main():
    tokenizer = Tokenizer.from_file(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")).compile()
    questions = dict.fromkeys(text for own in TOOL_EXAMPLES.values() for text in (own[0], max(own, key=len)))
    model = ScriptedOllama(Server, "Done.", name="smollm2", size="1.7B")
    with tempfile.TemporaryDirectory() as home:
        for calling in ("guided", "constrained", "native"):
            settings = Settings(**model.settings(home=home, selection={}, agent={"calling": calling}))
            sizes = {}
            for question in questions:
                model.chats.clear()
                Session(settings, settings.model).ask(question)
                if model.chats:
                    sizes[question] = len(tokenizer.encode(written_out(model.chats[0])).ids)
            longest = max(sizes, key=sizes.get)
            print(f"{calling}: median {median(sizes.values()):g} of {len(sizes)}, largest {sizes[longest]}: {longest}")
    model.server.stop()


if __name__ == "__main__":
    main()
