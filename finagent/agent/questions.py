"""A question as the agent takes it."""

from finagent.errors import InputError
from finagent.settings import Settings

LONGEST_QUESTION = 4000


def cleaned(question: str, settings: Settings) -> str:
    """Without secrets, and fit to be sent and stored."""
    if not isinstance(question, str):
        raise InputError(f"A question must be text, not {type(question).__name__}.")
    # An undecodable command line gives lone surrogates.
    return settings.redact(question).encode(errors="replace").decode()
