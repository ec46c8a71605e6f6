import json
import re
from pathlib import Path
from zlib import crc32

import pytest

from finagent.cli.main import main
from finagent.tools.personal.documents import search_knowledge_base


@pytest.fixture(autouse=True)
def by_words(isolated, monkeypatch):
    monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "none")


@pytest.fixture
def docs(capsys, monkeypatch):
    """Run `finagent docs ...`, and get its status, output and warnings."""
    # It would take over the log for the tests that follow.
    monkeypatch.setattr("finagent.cli.output.prepare", lambda: None)

    def run(*arguments):
        status = main(["docs", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def listed(docs):
    return lambda: {Path(row["file"]).name: row["status"] for row in json.loads(docs("list", "--json")[1])}


@pytest.fixture
def search():
    def run(query, **arguments):
        return search_knowledge_base.tool.invoke(
            {"type": "tool_call", "id": "1", "name": "search_knowledge_base", "args": {"query": query, **arguments}}
        )

    return run


@pytest.fixture
def found(search):
    return lambda query, **arguments: search(query, **arguments).artifact["data"]["passages"]


@pytest.fixture
def write():
    def run(name, content):
        path = Path(name).absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return run


@pytest.fixture
def embedder(serve, monkeypatch):
    """An Ollama server whose vectors count words. `shared` is a part that all of them have in common."""

    def vector(text):
        counts = [0.0] * server.size
        for word in re.findall(r"\w+", text.lower().replace("automobile", "car")):
            counts[crc32(word.encode()) % server.size] += 1
        length = sum(count**2 for count in counts) ** 0.5 or 1
        return [server.shared, *(count / length for count in counts)]

    def answer(request):
        if server.down:
            return 500, {"error": "out of memory"}
        texts = request.body["input"]
        server.texts += texts
        return {"embeddings": [vector(text) for text in texts]}

    server = serve(answer)
    server.texts, server.size, server.shared, server.down = [], 256, 0, False
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "ollama:counter")
    return server
