"""A LangChain tool that keeps the spec that it was made of."""

from langchain_core.tools import StructuredTool
from pydantic import Field


class SpecTool(StructuredTool):
    spec: object = Field(exclude=True, repr=False)
    """Read it with `spec_of`."""
