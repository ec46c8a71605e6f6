import os
import subprocess
import sys

from tests.support.models import OFFLINE


def test_tool_runs_reach_langsmith_only_when_its_variables_are_set(serve):
    langsmith = serve(lambda request: {})
    script = (
        "import os, finagent, langsmith.utils\n"
        "from langchain_core.tracers.langchain import wait_for_all_tracers\n"
        f"finagent.ask('1111+1', settings={OFFLINE!r})\n"
        "os.environ['LANGSMITH_TRACING'] = 'true'; langsmith.utils.get_env_var.cache_clear()\n"
        f"finagent.ask('2222+1', settings={OFFLINE!r} | {{'serpapi_api_key': 'serp-0123456789'}})\n"
        "wait_for_all_tracers()"
    )
    variables = {
        "LANGSMITH_ENDPOINT": langsmith.url,
        "LANGSMITH_API_KEY": "test",
        "LANGSMITH_DISABLE_RUN_COMPRESSION": "true",
    }
    subprocess.run([sys.executable, "-c", script], env=os.environ | variables, check=True)
    uploaded = " ".join(str(request.body) for request in langsmith.requests)
    assert '"name":"calculate","run_type":"tool"' in uploaded
    assert "2222+1" in uploaded
    assert "1111+1" not in uploaded
    assert "serp-0123456789" not in uploaded
