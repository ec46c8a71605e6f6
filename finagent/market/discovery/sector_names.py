"""The eleven sectors, what people call them, and the fund that holds each one's part of the S&P 500."""

from typing import NamedTuple

from finagent.market.symbols.text import key


class Sector(NamedTuple):
    name: str
    fund: str
    aliases: str


SECTORS = {
    sector.name: sector
    for sector in (
        Sector("Basic Materials", "XLB", "materials"),
        Sector("Communication Services", "XLC", "communication, communications"),
        Sector("Consumer Cyclical", "XLY", "consumer cyclicals, consumer discretionary, discretionary"),
        Sector("Consumer Defensive", "XLP", "consumer staples, staples, consumer non-cyclicals"),
        Sector("Energy", "XLE", ""),
        Sector("Financial Services", "XLF", "financial, financials, finance"),
        Sector("Healthcare", "XLV", "health care, health"),
        Sector("Industrials", "XLI", "industrial"),
        Sector("Real Estate", "XLRE", "property"),
        Sector("Technology", "XLK", "tech, information technology"),
        Sector("Utilities", "XLU", "utility"),
    )
}
CUES = {name: ", ".join(filter(None, (name.lower(), sector.aliases))) for name, sector in SECTORS.items()}
_BY_CUE = {key(cue): name for name, cues in CUES.items() for cue in cues.split(", ")}


def find_sector(text: str) -> str | None:
    return _BY_CUE.get(key(text).removesuffix(" sector").removesuffix(" stocks"))


def is_in_industry(words: str, industry: str) -> bool:
    """Whether each word starts one of the industry's: "bank" fits "Banks—Regional", and "biotech" "Biotechnology"."""
    wanted = [word.removesuffix("s") for word in key(words).split() if word != "and"]
    return bool(wanted) and all(any(own.startswith(word) for own in key(industry).split()) for word in wanted)
