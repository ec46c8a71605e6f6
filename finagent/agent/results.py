"""What is said of a turn's results, whoever made the calls. It imports no LangChain."""

from collections.abc import Iterator, Sequence

from finagent.tools.call import Call
from finagent.tools.cards import OUT_OF_DATE

SAMPLE = "Sample data: these market figures are made up."
STALE = "Out of date: the source could not be reached, so this uses data saved earlier{when}."


def text_of(calls: Sequence[Call]) -> str:
    """The tools' own text, for an answer that needs no model."""
    return "\n\n".join(call.text for call in calls if call.ok)


def errors_of(calls: Sequence[Call]) -> list[str]:
    return [call.error for call in calls if call.error]


def why_all_failed(calls: Sequence[Call]) -> str:
    return " ".join(dict.fromkeys((call.error or call.text).removeprefix("Error: ") for call in calls))


def notices_of(calls: Sequence[Call], raised: Sequence[str]) -> list[str]:
    """Those that were `raised` on the way, and then the warnings that the data calls for."""
    return list(dict.fromkeys([*raised, *_warnings(calls)]))


def with_notices(text: str, notices: Sequence[str]) -> str:
    return "\n\n".join(filter(None, [text, "\n".join(notices)]))


def _warnings(calls: Sequence[Call]) -> Iterator[str]:
    for call in calls:
        if "sample" in (call.source or "").split("+"):
            yield SAMPLE
        if any(card.get("source", "").endswith(OUT_OF_DATE) for card in call.cards):
            yield STALE.format(when=f" (as of {call.as_of[:10]})" if call.as_of else "")
