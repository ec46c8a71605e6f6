"""Pure arithmetic: no I/O and no LangChain."""
