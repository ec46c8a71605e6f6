"""Whether a reply is whole, by how its server says that it ended."""

from langchain_core.messages import AIMessage

from finagent.models.info import ModelInfo

BROKE_OFF = "its server broke off"
TOO_LONG = "it reached its limit of length"
FILTERED = "its provider's filter stopped it"

# Each provider has its own words.
REASONS = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), TOO_LONG),
    **dict.fromkeys(("content_filter", "refusal", "safety", "recitation", "prohibited_content"), FILTERED),
    **dict.fromkeys(("blocklist", "spii"), FILTERED),
    **dict.fromkeys(("error", "abort", "insufficient_system_resource", "incomplete", "in_progress"), BROKE_OFF),
}


def why_cut_off(reply: AIMessage, model: ModelInfo | None) -> str | None:
    said = reply.response_metadata
    # Ollama's client takes a stream that just stops for a whole reply.
    if model and model.provider == "ollama" and not said.get("done"):
        return BROKE_OFF
    endings = [said.get(key) for key in ("finish_reason", "done_reason", "stop_reason")]
    endings += [(said.get("incomplete_details") or {}).get("reason"), said.get("status")]
    return next((REASONS[word] for word in (str(ending).lower() for ending in endings) if word in REASONS), None)
