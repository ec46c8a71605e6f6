"""`finagent mcp`."""

from typing import TYPE_CHECKING, Annotated, Any

from finagent.cli.options import Options

if TYPE_CHECKING:
    from langchain_core.messages import ToolMessage
    from langchain_core.tools import BaseTool

    from finagent.settings import Settings

ASK = "ask"


def mcp(options: Options) -> None:
    """Serve the tools and `ask` to an MCP client, over standard input and output."""
    settings = options.settings

    from finagent.tools.sources.mcp import require_extra

    require_extra()

    from finagent.tools.context import Sources, using
    from finagent.tools.registry import Registry, load_tools
    from finagent.tools.sources.serving import serve
    from finagent.tools.spec import spec_of

    # Other MCP servers are not passed on: one of them may be this very command, which would start itself for ever.
    settings = settings.model_copy(update={"mcp_servers": ()})
    # The client may well be a hosted model, and there is no terminal at which to ask.
    tools = [tool for tool in load_tools(settings) if tool.name != ASK]
    if not settings.share_personal_data:
        tools = [tool for tool in tools if not ((spec := spec_of(tool)) and spec.personal)]
    with using(Sources(settings)):
        serve(Registry([_asking(settings, tools), *tools]), settings, _structured)


def _asking(settings: "Settings", tools: list["BaseTool"]) -> "BaseTool":
    from langchain_core.messages import ToolMessage
    from langchain_core.tools import InjectedToolCallId, tool

    from finagent.tools.sources.serving import is_read_only

    @tool(ASK)
    def answer(question: str, call_id: Annotated[str, InjectedToolCallId]) -> ToolMessage:
        """Answer a question about markets or money, with the source of every figure. It remembers no earlier one."""
        from finagent.agent.session import Session, ask

        # A direct answer or a local model reads personal data without asking, so those tools must not be there at all.
        if settings.share_personal_data:
            reply = ask(question, settings=settings)
        else:
            reply = Session(settings, tools=tools).ask(question)
        return ToolMessage(
            str(reply),
            artifact=reply.model_dump(mode="json"),
            status="success" if reply.status == "answered" else "error",
            tool_call_id=call_id,
        )

    limits = settings.agent
    timeout = limits.time_limit + limits.model_timeout + settings.tools.timeout
    answer.metadata = {"timeout": timeout, "read_only": all(map(is_read_only, tools))}
    return answer


def _structured(name: str, arguments: dict[str, Any], reply: "ToolMessage") -> dict[str, Any]:
    """What `ask --json` or `tools call --json` would print."""
    from finagent.agent.turns import call_of

    if name == ASK and "status" in (reply.artifact or {}):
        return dict(reply.artifact)
    return call_of({"name": name, "args": arguments, "id": None}, reply).model_dump(mode="json")
