"""DeepSeek's client, mended: LangChain's keeps a reply's reasoning, but does not send it back."""

from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_deepseek import ChatDeepSeek


class DeepSeekChat(ChatDeepSeek):
    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        for sent, message in zip(payload["messages"], self._convert_input(input_).to_messages(), strict=True):
            if sent["role"] == "assistant":
                sent["reasoning_content"] = message.additional_kwargs.get("reasoning_content") or ""
        return payload
