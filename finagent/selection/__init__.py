"""Strategies that pick the few tools a question needs, from any LangChain tools."""
