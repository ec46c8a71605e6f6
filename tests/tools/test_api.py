import gzip
import json
import logging
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest

from finagent import build_graph
from finagent.agent.answer import Call
from finagent.cli.main import main
from finagent.errors import SettingsError
from finagent.settings import Settings
from finagent.tools import consent
from finagent.tools.registry import Registry, load_tools
from finagent.tools.sources.running import run_tool
from tests.support.models import ScriptedOllama
from tests.support.models import call as scripted

KEY = "s3cret/key+123456"
AWKWARD = [
    *("AT&T", "a/../b", "x?y=1#z", "one\r\nX-Other: two", "EUR/USD", "100%25 + é 日本", "..", "/root", "a\\..\\b"),
    *("@other.example", "${TOKEN}", "{q}", '", "fixed": "2', "None"),
]


def declared(url, **more):
    return {"name": "api", "description": "An API.", "url": url, "parameters": {"q": {}}, **more}


def call(url, arguments=None, settings=None, **more):
    settings = Settings(api_tools=[declared(url, **more)], **settings or {})
    arguments = {"q": "x"} if arguments is None else arguments
    reply = run_tool(Registry(load_tools(settings)).get("api"), {"name": "api", "args": arguments, "id": "1"}, settings)
    return Call.of("api", arguments, reply.text, reply.artifact, failed=reply.status == "error")


@pytest.fixture
def api(serve, monkeypatch):
    monkeypatch.setenv("TOKEN", KEY)
    return serve(lambda request: {"rating": "BBB"})


@pytest.fixture
def raw():
    """A server whose replies are `(status, headers, bytes)` by path."""
    replies = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length") or 0))
            status, headers, body = replies[self.path.partition("?")[0]]
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", replies
        server.shutdown()


def test_a_tool_in_the_working_folders_config_is_called_with_source_and_time(api, capsys):
    Path("config.toml").write_text(
        f"""[[api_tools]]
        name = "get_rating"
        description = "Get a rating."
        url = "{api.url}/issuers/{{issuer}}/?agency={{agency}}"
        parameters.issuer = {{ type = "string", description = "The issuer" }}
        parameters.agency = {{ type = "string", description = "The agency" }}"""
    )
    before = datetime.now(UTC).replace(microsecond=0)
    assert main(["tools", "call", "get_rating", '{"issuer": "Ford", "agency": "S&P"}', "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["data"], result["source"]) == ({"rating": "BBB"}, "127.0.0.1")
    assert before <= datetime.fromisoformat(result["as_of"]) <= datetime.now(UTC)
    assert (api.requests[0].path, api.requests[0].query) == ("/issuers/Ford/", {"agency": "S&P"})


def test_the_agent_selects_it_and_traces_its_figures(serve):
    api = serve(lambda request: {"issuer": "Ford", "spread_pct": 2.37})
    model = ScriptedOllama(serve, scripted("api", q="Ford"), "Ford's spread is 2.37%, against 9.81% last year.")
    settings = Settings(**model.settings(api_tools=[declared(api.url, examples=["What is Ford's credit spread?"])]))
    graph = build_graph(tools=load_tools(settings), settings=settings)
    last = graph.invoke({"messages": [("user", "What is the credit spread on Ford debt?")]})["messages"][-1]
    assert "api" in model.tools(0)
    figures = last.response_metadata["finagent"]["figures"]
    assert [(each["text"], each["status"]) for each in figures] == [("2.37%", "sourced"), ("9.81%", "unverified")]


@pytest.mark.parametrize("text", AWKWARD)
def test_an_argument_arrives_as_the_same_text_in_the_query_and_the_body(api, text):
    body = {"fixed": "1", "deep": [{"alone": "{q}", "within": "<{q}>"}]}
    assert call(f"{api.url}/v1?q={{q}}&y=2", {"q": text}, method="POST", read_only=True, body=body).ok
    [sent] = api.requests
    assert (sent.path, sent.query, "X-Other" in sent.headers) == ("/v1", {"q": text, "y": "2"}, False)
    assert sent.body == {"fixed": "1", "deep": [{"alone": text, "within": f"<{text}>"}]}


@pytest.mark.parametrize("text", AWKWARD)
def test_an_argument_stays_one_part_of_the_path_or_is_refused(api, text):
    result = call(f"{api.url}/v1/{{q}}/end", {"q": text})
    if text in ("a/../b", "..", "/root", "a\\..\\b"):
        assert (result.ok, api.requests) == (False, [])
    else:
        [sent] = api.requests
        assert ([unquote(part) for part in sent.path.split("/")], sent.query) == (["", "v1", text, "end"], {})


def test_arguments_keep_their_types_and_any_name(api):
    parameters = {
        "from": {"type": "number"},
        "config": {"type": "boolean"},
        "self": {"type": "integer", "default": 5},
        "absent": {"required": False},
    }
    given = {"from": "12", "config": False, "absent": None}
    call(f"{api.url}?a={{absent}}", given, parameters=parameters)
    call(api.url, given, parameters=parameters, method="post", read_only=True, body={"n": "{self}", "a": "{absent}"})
    assert api.requests[0].query == {"from": "12", "config": "false", "self": "5"}
    assert api.requests[1].body == {"from": 12, "config": False, "n": 5}


@pytest.mark.parametrize(
    ("parameter", "arguments", "message"),
    [
        ({}, {}, "q is missing"),
        ({}, {"q": "x", "z": 1}, "z is not an argument"),
        ({}, {"q": ["a"]}, "q is not valid"),
        ({}, {"q": "\ud800"}, "q is not valid"),
        ({}, {"q": "x" * 9000}, "longer than 8,000"),
        ({"type": "number"}, {"q": "nan"}, "q is not valid"),
        ({"type": "number"}, {"q": True}, "q is not valid"),
        ({"enum": ["a", "b"]}, {"q": "c"}, "use a or b"),
    ],
)
def test_wrong_arguments_send_nothing(api, parameter, arguments, message):
    assert message in call(api.url, arguments, parameters={"q": parameter}).error
    assert api.requests == []


@pytest.mark.parametrize(("answer", "error"), [(True, None), (False, "the user said no"), (None, "nobody to ask")])
def test_a_post_is_sent_only_after_a_yes(api, answer, error):
    asked = []
    with consent.asking(None if answer is None else lambda question: asked.append(question) or answer):
        result = call(f"{api.url}/orders?key=${{TOKEN}}", method="POST")
    assert [each.body for each in api.requests] == ([{"q": "x"}] if answer else [])
    assert result.ok if answer else error in result.error
    question = f'api wants to send POST {api.url}/orders?key=[key] with {{"q": "x"}}. Send it?'
    assert asked == ([] if answer is None else [question])


@pytest.mark.parametrize("status", [200, 401])
def test_secrets_are_sent_but_never_come_back(serve, caplog, status):
    Path(".env").write_text(f"TOKEN={KEY}")
    api = serve(lambda sent: (status, [sent.headers["Authorization"], sent.headers["X-Pass"][6:], sent.query]))
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Pass": "Basic literal-123456"}
    with caplog.at_level(logging.DEBUG):
        result = call(f"{api.url}?key=${{TOKEN}}", headers=headers)
    assert (api.requests[0].headers["Authorization"], api.requests[0].query["key"]) == (f"Bearer {KEY}", KEY)
    assert '["Bearer [key]", "[key]", {"key": "[key]", "q": "x"}]' in result.text
    assert "123456" not in result.text + result.model_dump_json() + caplog.text


def test_a_missing_variable_costs_only_its_tool(api, caplog):
    tools = [declared(api.url, name="keyed", headers={"X-Key": "${UNSET_KEY}"}), declared(api.url)]
    registry = Registry(load_tools(Settings(api_tools=tools)))
    assert ("keyed" in registry, "api" in registry) == (False, True)
    assert caplog.messages[0].startswith("The API tool keyed is left out. The variable UNSET_KEY is not set.")


def test_a_variable_cannot_add_a_header(api, monkeypatch):
    monkeypatch.setenv("TOKEN", "one\nX-Other: two")
    assert "line break" in call(api.url, headers={"X-Key": "${TOKEN}"}).error
    assert api.requests == []


def test_a_redirect_is_followed_only_within_the_origin_and_with_its_arguments(api, raw):
    url, replies = raw
    replies["/new"] = (200, {}, b"[1]")
    for path, to in {"/old": "/new", "/away": api.url, "/loop": "/loop"}.items():
        replies[path] = (302, {"Location": to}, b"")
    assert call(f"{url}/old").data == [1]
    assert "not followed" in call(f"{url}/old", method="POST", read_only=True).error
    assert "not followed" in call(f"{url}/away", headers={"X-Key": "${TOKEN}"}).error
    assert "more than 3 times" in call(f"{url}/loop").error
    assert api.requests == []


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 5_000_001)), "more than 5 MB"),
        ((200, {"Content-Encoding": "gzip, gzip"}, b""), "compression"),
        ((200, {"Content-Type": "application/json"}, b'{"price": 12'), "broken JSON"),
        ((200, {}, b"<!DOCTYPE html><p>Back in 5 minutes"), "web page"),
        ((200, {"Content-Length": "100"}, b"12"), "RemoteProtocolError"),
        ((404, {}, b'{"error": "unknown issuer"}'), 'HTTP 404 ({"error": "unknown issuer"})'),
        ((503, {}, b"<html>"), "HTTP 503. Try again later."),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_is_a_failure(raw, reply, expected):
    raw[1]["/"] = reply
    assert expected in call(raw[0]).error


@pytest.mark.parametrize(
    ("headers", "body", "data"),
    [
        ({}, b'\xef\xbb\xbf{"a": NaN, "b": 1e999, "c": 0}', {"a": None, "b": None, "c": 0}),
        ({"Content-Type": "text/csv; charset=cp1252"}, b"price\n\xa312", "price\n£12"),
        ({}, b"", "HTTP 200, with no content."),
    ],
)
def test_other_replies_are_read(raw, headers, body, data):
    raw[1]["/"] = (200, headers, body)
    assert call(raw[0]).data == data


def test_a_silent_server_times_out(serve):
    released = threading.Event()
    result = call(serve(lambda request: released.wait()).url, settings={"tools": {"timeout": 0.2}})
    released.set()
    assert "in 0.2 s" in result.error


@pytest.mark.parametrize(
    ("path", "data"), [("rows.0.05. price", 1.5), ("$.rows[-1]", 0), ("rows.2", None), ("row", None)]
)
def test_a_path_picks_part_of_the_reply(serve, path, data):
    result = call(serve(lambda request: {"rows": [{"05. price": 1.5}, 0]}).url, result_path=path)
    assert (result.ok, result.data) == (data is not None, data)
    assert result.ok or result.error.startswith(f"The reply has no {path}; in its place is ")


@pytest.mark.parametrize(
    ("url", "more", "message"),
    [
        ("https://{q}.example/", {}, "write the host in full"),
        ("https://api.example{q}", {}, "write the host in full"),
        ("https://me:secret@api.example", {}, "Authorization header"),
        ("ftp://api.example", {}, "starts with http"),
        ("https://api.example/#{q}", {}, "no space, backslash or #"),
        ("https://api.example/{r}", {}, "add parameters.r"),
        ("https://api.example/{q", {}, "write braces as"),
        ("https://api.example/?{q}=1", {}, "only after an ="),
        ("https://api.example/{q}", {"parameters": {"q": {"required": False}}}, "make it required"),
        ("https://api.example", {"parameters": {"q": {"default": 1}}}, "of its type, string"),
        ("https://api.example", {"headers": {"X-A": "{q}"}}, "a header takes no argument"),
        ("https://api.example", {"body": {"a": 1}}, "GET request has no body"),
        ("https://api.example", {"method": "POST", "body": {"a": [{"{q}": 1}]}}, "not in a field's name"),
        ("https://api.example", {"heders": {}}, "no such setting"),
    ],
)
def test_a_wrong_declaration_is_refused(url, more, message):
    with pytest.raises(SettingsError, match=f"^api_tools.0.*{message}"):
        Settings(api_tools=[declared(url, **more)])
