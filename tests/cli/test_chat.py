import os
import sys
import threading
from pathlib import Path

import pexpect

from tests.support.models import ScriptedOllama


def test_the_chat_remembers_until_it_is_told_to_start_anew(finagent):
    run = finagent("--demo", typed="KO dividends\nAnd Pepsi?\n/why\n/sources\n/new\nAnd Nike?\n/nwe\nquit\ntsla\n")
    assert "Read as get_dividends(ticker=Pepsi)" in run.out
    assert "\nget_dividends\t" in run.out
    assert "\nget_dividends(Pepsi): SAMPLE DATA" in run.out
    assert "needs a language model" in run.err
    assert "/nwe is not a command" in run.err
    assert (run.status, "Tesla" in run.out) == (0, False)


def test_think_puts_the_question_to_the_model_that_was_chosen(finagent, serve, monkeypatch):
    model = ScriptedOllama(serve, "Six sevens, as a model sees it.")
    monkeypatch.setenv("OLLAMA_HOST", model.server.url)
    run = finagent("chat", "--demo", typed="/think\n/model gpt\n/model ollama:qwen3:4b\n6*7\n/think\n/export talk.md\n")
    assert [line.split(".")[0] for line in run.err.splitlines()] == [
        "Error: Nothing has been asked yet",
        "Error: 'gpt' is not a model name",
        "Saved talk",
    ]
    assert len(model.chats) == 1
    exported = Path("talk.md").read_text(encoding="utf-8")
    assert exported.index("= 42") < exported.index("Six sevens, as a model sees it.")


def test_in_a_terminal(serve):
    asked, released = threading.Event(), threading.Event()
    model = ScriptedOllama(serve, lambda body: asked.set() or (released.wait(60) and "Late."))
    api = serve(lambda request: {"order": "placed"})
    Path("mine.toml").write_text(
        f'[[api_tools]]\nname = "send_order"\ndescription = "Send an order."\nmethod = "POST"\nurl = "{api.url}/o"\n'
    )
    environment = os.environ | model.environment | {"FINAGENT_SELECTION__EMBEDDINGS": "none", "NO_COLOR": "1"}
    environment |= {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    arguments = ["-m", "finagent", "--demo", "--config", "mine.toml"]
    chat = pexpect.spawn(sys.executable, arguments, env=environment, encoding="utf-8", timeout=60)

    def enter(keys):
        # The prompt has the terminal once it turns bracketed paste on.
        chat.expect_exact("\x1b[?2004h")
        chat.send(keys)

    try:
        enter("NVD\t")
        chat.expect("A")
        chat.send("\r")
        chat.expect_exact("Nvidia (NVDA:NASDAQ)")
        chat.expect("no model, 0 data requests")
        assert "╰" in chat.before
        assert not any(colour in chat.before for colour in ("[31m", "[32m", "[33m"))

        enter("Why is that?\r")
        assert asked.wait(60)
        chat.sendintr()
        chat.expect("Stopped")
        enter("and its dividends?\r")
        chat.expect_exact("Read as get_dividends(ticker=NVDA)")
        enter("\x1b[A\r")
        chat.expect_exact("Read as get_dividends(ticker=NVDA)")

        model.script = ['{"name": "send_order", "arguments": {}}', "Sent."]
        enter("Send an order\r")
        chat.expect_exact("[y/N]")
        assert not api.requests
        chat.send("y\r")
        chat.expect("2 model calls")
        assert len(api.requests) == 1

        # The stopped turn's model has still not answered.
        enter("\x04")
        chat.expect(pexpect.EOF, timeout=20)
        assert chat.wait() == 0
    finally:
        released.set()
        chat.close(force=True)
