"""Ollama's client, mended: LangChain's leaves out the name of a result's tool, which Gemma then reads as "unknown"."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from langchain_ollama import ChatOllama


class OllamaChat(ChatOllama):
    def _convert_messages_to_ollama_messages(self, messages: list[BaseMessage]) -> Sequence[Any]:
        converted = super()._convert_messages_to_ollama_messages(messages)
        for sent, message in zip(converted, messages, strict=True):
            if isinstance(message, ToolMessage):
                sent["tool_name"] = message.name
        return converted
