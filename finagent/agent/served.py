"""The graph that `langgraph.json` names. LangGraph's server brings its own checkpointer."""

from finagent.agent.graph import build_graph

graph = build_graph()
