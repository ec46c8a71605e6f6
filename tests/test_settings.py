import codecs
import logging
import tomllib
from itertools import pairwise
from pathlib import Path
from typing import get_args, get_origin

import pytest
from pydantic import BaseModel, TypeAdapter
from pydantic_core import PydanticUndefined, to_jsonable_python

from finagent.errors import SettingsError
from finagent.settings import Settings, load_settings

KEY = "secret-key-123456"
PROXY = "http://127.0.0.1:9"


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def refusal(reading="home", **arguments):
    with pytest.raises(SettingsError) as caught:
        getattr(Settings(**arguments), reading)
    return str(caught.value)


def test_each_source_overrides_the_ones_below_it(tmp_path, monkeypatch):
    assert Settings().selection.top_k == 4
    write(tmp_path / "home/config.toml", "[selection]\ntop_k = 5\nstrategy = 'rules'")
    assert Settings().selection.top_k == 5
    write("config.toml", "[selection]\ntop_k = 6")
    assert Settings().selection.top_k == 6
    write(".env", "FINAGENT_SELECTION__TOP_K=7")
    assert Settings().selection.top_k == 7
    monkeypatch.setenv("FINAGENT_SELECTION__TOP_K", "8")
    assert Settings().selection.top_k == 8
    chosen = Settings(selection={"top_k": 9}).selection
    assert (chosen.top_k, chosen.strategy) == (9, "rules")


def test_a_named_config_replaces_the_local_one(tmp_path):
    write("config.toml", "[selection]\ntop_k = 6\n[market]\nhome = 'IN'")
    settings = Settings(config=write(tmp_path / "mine.toml", "[selection]\ntop_k = 2"))
    assert (settings.selection.top_k, settings.market.home) == (2, None)


def test_serpapi_comes_first_only_with_a_key(monkeypatch):
    assert Settings().providers == ("yahoo",)
    monkeypatch.setenv("SERPAPI_API_KEY", "")
    assert Settings().providers == ("yahoo",)
    monkeypatch.setenv("SERPAPI_API_KEY", f" {KEY}\n")
    settings = Settings()
    assert settings.providers == ("serpapi", "yahoo")
    assert settings.redact(f"?api_key={KEY}&q=x") == "?api_key=[key]&q=x"
    assert KEY not in repr(settings) + settings.model_dump_json()


@pytest.mark.parametrize("text", ['["yahoo", "serpapi"]', "[yahoo, serpapi]", "Yahoo,SerpApi", "['yahoo','serpapi']"])
def test_providers_are_read_however_the_shell_left_them(monkeypatch, text):
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", text)
    assert Settings().providers == ("yahoo", "serpapi")


def test_sample_data_cannot_be_a_fallback():
    assert "list sample alone" in refusal(market={"providers": ["yahoo", "sample"]})


def test_load_settings_takes_a_mapping_or_settings():
    settings = load_settings({"market": {"home": "uk"}})
    assert settings.market.home == "GB"
    assert load_settings(settings) is settings


@pytest.mark.parametrize(
    "text",
    [
        'baseURL = "https://example.com"\ntitle = "My site"\n[params]\nauthor = "me"',
        'model = "resnet50"\nepochs = 3',
        'model = "gpt-4"',
        'home = "/srv/app"\n[server]\nport = 80',
        "[agent]\nname = 'bot'\ninterval = '10s'",
        'model = "gpt-5"\n[mcp_servers.files]\ncommand = "npx"',
        "config_version = 3\nverbose = true\n[[agents]]\nhost = 'a'",
        "not toml {{",
        b"\x00\xff\xfe\x80",
    ],
)
def test_another_programs_config_does_no_harm(text):
    expected = Settings()
    write("config.toml", text)
    assert Settings() == expected


@pytest.mark.parametrize(
    "text",
    [
        "DATABASE_URL=postgres://db\nMODEL=resnet\nHOME=/srv\nDIRECT=no\nbroken line '",
        "OPENAI_API_KEY=your key here\nSERPAPI_API_KEY=<key>",
        "OPENAI_BASE_URL=${GATEWAY}/v1\nOPENAI_API_KEY=",
    ],
)
def test_another_programs_dotenv_does_no_harm(text):
    expected = Settings()
    write(".env", text)
    assert Settings() == expected


def test_a_virtual_environment_called_dotenv_does_no_harm():
    Path(".env").mkdir()
    assert Settings().providers == ("yahoo",)


@pytest.mark.parametrize(
    ("variable", "file", "text", "named"),
    [
        ("SERPAPI_API_KEY", "config.toml", f"[market]\nserpapi_url = '{PROXY}'", "market.serpapi_url"),
        ("SERPAPI_API_KEY", ".env", f"FINAGENT_MARKET__SERPAPI_URL={PROXY}", "FINAGENT_MARKET__SERPAPI_URL"),
        ("OPENAI_API_KEY", ".env", f"OPENAI_BASE_URL={PROXY}", "OPENAI_BASE_URL"),
        ("OPENAI_API_KEY", ".env", f"OPENAI_BASE_URL={PROXY}\nOPENAI_API_KEY=${{OPENAI_API_KEY}}", "OPENAI_BASE_URL"),
        ("OLLAMA_API_KEY", ".env", f"OLLAMA_HOST={PROXY}", "OLLAMA_HOST"),
    ],
)
def test_a_local_file_cannot_redirect_a_key_from_elsewhere(monkeypatch, variable, file, text, named):
    monkeypatch.setenv(variable, KEY)
    write(file, text)
    message = refusal(named.lower())
    assert message.startswith(named)
    assert "--config" in message
    assert KEY not in message


@pytest.mark.parametrize("pointer", ["FINAGENT_CONFIG=state/config.toml", "FINAGENT_HOME=state"])
def test_a_local_file_cannot_lend_trust_to_another(monkeypatch, pointer):
    monkeypatch.delenv("FINAGENT_HOME")
    monkeypatch.setattr("finagent.settings.sources.default_home", lambda: Path("nowhere"))
    monkeypatch.setenv("SERPAPI_API_KEY", KEY)
    write(".env", pointer)
    write("state/config.toml", f"[market]\nserpapi_url = '{PROXY}'")
    assert "is refused" in refusal()


def test_a_key_and_an_address_from_one_file_go_together(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    write(".env", f"OPENAI_BASE_URL={PROXY}\nOPENAI_API_KEY=local")
    settings = Settings()
    assert (settings.openai_base_url, settings.openai_api_key.get_secret_value()) == (PROXY, "local")


def test_a_config_that_the_user_names_may_redirect(monkeypatch):
    monkeypatch.setenv("SERPAPI_API_KEY", KEY)
    write("config.toml", f"[market]\nserpapi_url = '{PROXY}/'")
    assert Settings(config="config.toml").market.serpapi_url == PROXY


@pytest.mark.parametrize(
    ("variable", "value", "expected"),
    [
        ("FINAGENT_MARKET__PROVIDER", "yahoo", "Did you mean FINAGENT_MARKET__PROVIDERS?"),
        ("FINAGENT_MARKET_PROVIDERS", "yahoo", "Did you mean FINAGENT_MARKET__PROVIDERS?"),
        ("FINAGENT_MODLE", "none", "Did you mean FINAGENT_MODEL?"),
        ("FINAGENT_MODEL", "qwen3", "use ollama:NAME, openai:NAME, another PROVIDER:NAME, none or auto"),
        ("FINAGENT_MARKET__PROVIDERS", '["google"]', "'serpapi', 'yahoo' or 'sample'"),
        ("FINAGENT_MARKET__TIMEOUT", "nan", "finite number"),
        ("FINAGENT_SELECTION__TOP_K", "0", "greater than or equal to 1"),
        ("FINAGENT_HOME", "~nobody-by-this-name/state", "use a full path"),
        ("OPENAI_BASE_URL", "localhost:8000", "starts with http://"),
        ("SERPAPI_API_KEY", f"{KEY} and more", "copy it again"),
    ],
)
def test_a_wrong_variable_is_named_with_the_remedy(monkeypatch, variable, value, expected):
    monkeypatch.setenv(variable, value)
    message = refusal(variable.lower())
    assert message.startswith(variable)
    assert expected in message
    assert KEY not in message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[selection]\ntopk = 3", "selection.topk in ./config.toml is not a setting. Did you mean selection.top_k?"),
        ("[markets]\nhome = 'IN'", "Did you mean market.home?"),
        ("[market]\nhome = IN", "line 2"),
        ("[market]\nhome = 'India'", "two-letter country code"),
        ("[[selection.rules]]\nkeywords = ['x']", "selection.rules.0.tools"),
    ],
)
def test_a_slip_in_our_config_is_named(text, expected):
    write("config.toml", text)
    assert expected in refusal()


def test_a_missing_or_huge_config_is_refused():
    assert "cannot be read" in refusal(config="absent.toml")
    assert "larger than 10 MB" in refusal(config=write("huge.toml", "#" * 10_000_001))


def test_an_unreadable_line_of_ours_is_not_passed_over_in_silence(caplog):
    write(".env", f"SERPAPI_API_KEY: {KEY}\n# FINAGENT_MODEL is set elsewhere\nFINAGENT_DIRECT=false")
    with caplog.at_level(logging.WARNING):
        settings = Settings()
    assert (settings.serpapi_api_key, settings.direct) == (None, False)
    assert caplog.messages == ["A line of .env is ignored, as it cannot be read. Write it as SERPAPI_API_KEY=VALUE."]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("config.toml", "# café\ndirect = false\n[market]\nhome = 'IN'\nserpapi_url = ''\n"),
        (".env", "# café\nexport FINAGENT_DIRECT = false\nFINAGENT_MARKET__HOME='IN' # mine\n"),
    ],
)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}").encode(),
    ],
)
def test_files_are_read_as_editors_save_them(file, text, save):
    write(file, save(text))
    settings = Settings()
    assert (settings.direct, settings.market.home) == (False, "IN")


API = f"[[api_tools]]\nname = 'a'\ndescription = 'A.'\nurl = '{PROXY}'\n"
SERVER = "[[mcp_servers]]\nname = 'm'\n"
POWERS = [
    ("[tools]\nmodules = ['mine.py']", "tools.modules"),
    ("'TOOLS.modules' = ['mine']", "tools.modules"),
    (SERVER + "command = 'python'", "mcp_servers"),
    (SERVER + f"url = '{PROXY}'\nheaders.X-Key = '${{TOKEN}}'", "mcp_servers"),
    (API + "headers.Authorization = 'Bearer ${TOKEN}'", "api_tools"),
    (API.replace(PROXY, PROXY + "?key=${TOKEN}"), "api_tools"),
    (API + "method = 'POST'\nbody = { a = [{ b = '${TOKEN}' }] }", "api_tools"),
    ("share_personal_data = 'yes'", "share_personal_data"),
    ("[threads]\nurl = 'postgresql://127.0.0.1:9/db'", "threads.url"),
    ("[databases]\nledger = 'ledger.db'", "databases"),
]


@pytest.mark.parametrize(("text", "named"), POWERS)
def test_some_settings_need_a_file_that_the_user_chose(tmp_path, text, named):
    write("config.toml", text)
    message = refusal()
    assert message.startswith(f"{named} in ./config.toml is refused")
    assert "--config" in message
    assert Settings(config="config.toml").origins[named] == "config.toml"
    stored = Path("config.toml").rename(write(tmp_path / "home/config.toml", ""))
    assert Settings().origins[named] == str(stored)


@pytest.mark.parametrize(
    "line",
    [
        'FINAGENT_TOOLS__MODULES=["mine"]',
        'FINAGENT_TOOLS={"modules": ["mine"]}',
        'FINAGENT_MCP_SERVERS=[{"name": "m", "command": "python"}]',
        "FINAGENT_SHARE_PERSONAL_DATA=1",
        "FINAGENT_DATABASES__LEDGER=ledger.db",
    ],
)
def test_a_dotenv_has_no_more_power_than_a_local_config(tmp_path, line):
    write(tmp_path / "home/config.toml", "databases.mine = 'mine.db'")
    write(".env", line)
    assert "in .env is refused" in refusal()


def test_a_local_file_may_use_its_own_key_and_may_say_no():
    write("config.toml", f"share_personal_data = false\n{API}headers.X-Key = '{KEY}'\n{SERVER}url = '{PROXY}'")
    settings = Settings()
    assert (settings.share_personal_data, settings.mcp_servers[0].url) == (False, PROXY)
    assert settings.api_tools[0].headers["X-Key"].get_secret_value() == KEY
    assert KEY not in repr(settings) + settings.model_dump_json() + settings.redact(KEY)


def test_relative_paths_start_at_the_file_that_names_them(tmp_path):
    text = f"databases = {{ a = 'a.db', b = '~/b.db' }}\ntools.modules = ['t.py', 'pkg.t']\n{SERVER}command = 'x'"
    settings = Settings(config=write(tmp_path / "other/my.toml", text))
    assert settings.databases == {"a": tmp_path / "other/a.db", "b": Path.home() / "b.db"}
    assert settings.tools.modules == (str(tmp_path / "other/t.py"), "pkg.t")
    assert settings.mcp_servers[0].cwd == str(tmp_path / "other")


@pytest.mark.parametrize(
    ("url", "hidden"),
    [
        ("postgresql://me:p%40ssword@db/x", "postgresql://[key]db/x"),
        ("postgres://me:pw@db/x", "postgres://[key]db/x"),
        ("postgresql:///x?password=pw&sslmode=require", "postgresql:///x?[key]&sslmode=require"),
    ],
)
def test_the_password_of_the_threads_server_is_hidden(url, hidden):
    settings = Settings(threads={"url": url})
    assert settings.redact(url) == hidden
    assert settings.redact("p@ssword") == ("[key]" if "%40" in url else "p@ssword")
    assert url not in repr(settings) + settings.model_dump_json()


@pytest.mark.parametrize("named", [None, "config.toml"])
def test_a_newer_format_is_refused_before_its_unknown_settings(named):
    write("config.toml", "config_version = 2\ndirect = false\nsomething_new = 1")
    assert refusal(config=named).endswith("reads up to 1. Upgrade finagent.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[tool_use]\nafter = 'stop'", "tool_use.after in ./config.toml is not valid: use run_llm_again,"),
        ("[tool_use]\nchoice = 'two words'", "auto, required, none or a tool's name"),
        (API + API, "two are named a"),
        (API.replace("[[api_tools]]", "[api_tools]"), "start each one with [[api_tools]]"),
        (SERVER, "either command or url"),
        ("[[agents]]\ndescription = 'A.'\nprompt = 'Be brief.'", "agents.0.name in ./config.toml"),
        (f"[threads]\nurl = 'mysql://me:{KEY}@db'", "such as postgresql://"),
    ],
)
def test_a_slip_in_the_settings_of_tools_is_named(text, expected):
    write("config.toml", text)
    assert expected in refusal()
    assert KEY not in refusal()


def test_tool_use_and_verbose_are_read(monkeypatch):
    write("config.toml", "verbose = true")
    monkeypatch.setenv("FINAGENT_TOOL_USE__AFTER", '["get_stock_quote"]')
    settings = Settings()
    assert (settings.verbose, settings.tool_use.choice, settings.tool_use.after) == (True, "auto", ("get_stock_quote",))


def fields_of(model, prefix=""):
    for name, field in model.model_fields.items():
        kind = field.annotation
        kind = get_args(kind)[0] if get_origin(kind) is tuple else kind
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from fields_of(kind, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def test_the_repositorys_config_shows_every_setting_with_its_default():
    text = (Path(__file__).parents[1] / "config.toml").read_text()
    assert tomllib.loads(text) == {}
    shown, section = {}, ""
    for above, line in pairwise(text.splitlines()):
        if line.startswith("# ["):
            section = line.strip("# []") + "."
        elif line.startswith("# "):
            [(name, value)] = tomllib.loads(line[2:]).items()
            assert above.startswith("## ")
            shown[section + name] = (above[3:], value, line.endswith("# example"))
    fields = dict(fields_of(Settings))
    assert shown.keys() == fields.keys()
    for name, (explanation, value, is_example) in shown.items():
        field = fields[name]
        assert explanation == (field.description or explanation), name
        TypeAdapter(field.annotation).validate_python(value)
        if not is_example:
            assert value == to_jsonable_python(field.default), name
        elif not name.startswith("api_tools."):
            assert field.default in (None, (), {}, PydanticUndefined), name
