"""Which words of a question ask for a tool, and which no tool knows."""

from collections.abc import Collection, Sequence
from itertools import groupby

from langchain_core.tools import BaseTool
from rapidfuzz import process
from rapidfuzz.distance import OSA

from finagent.agent.direct.profiles import Profile, Question, profile_of
from finagent.agent.direct.vocabulary import FILLER, SCENARIO, Phrase, occurrences
from finagent.language.words import STOP_WORDS, terms
from finagent.market import symbols

COMMON = STOP_WORDS | {stem for phrase in FILLER | SCENARIO for stem in phrase} | {"up", "down", "who", "when", "where"}
# These compare, count or point, and so name no kind of data.
_GENERAL = frozenset(
    terms(
        """more most less least higher highest lower lowest bigger biggest larger largest smaller smallest better best
        worse worst cheaper dearer above below far near worth add all both either other only really actually first last
        next recent newest full whole main back go going having number figure many per percent percentage lot
        mean meant sorry done doing times bought relative compared overall before previous prior earlier fiscal
        financial pessimistic optimistic bullish bearish upper combined together"""
    )
)


class Wording:
    """The vocabulary of the tools that say how a question fills them."""

    def __init__(self, tools: Sequence[BaseTool]) -> None:
        self.profiles = {profile.name: profile for tool in tools if (profile := profile_of(tool))}
        self.known = frozenset(stem for tool in self.profiles.values() for stem in tool.stems)
        self._keywords = {phrase for tool in self.profiles.values() for phrase in tool.keywords}
        texts = {
            tool.name: [tool.description, *(tool.metadata or {}).get("examples", ())]
            for tool in tools
            if tool.name in self.profiles
        }
        self._terms = {name: set(terms(" ".join([*own, *self.profiles[name].stems]))) for name, own in texts.items()}

    def read(self, text: str) -> Question:
        return Question(text, self.known)

    def asking(self, question: Question) -> set[int]:
        """The positions of the words that ask for some tool."""
        named = _named(question)
        phrases = [found for found in occurrences(self._keywords, question.words) if not found <= named]
        return {at for found in phrases if any(question.words[at].stem not in COMMON for at in found) for at in found}

    def is_loose(self, question: Question, tool: Profile) -> bool:
        """Whether the question has words that are neither a mention nor among those that `tool` accounts for."""
        rest = set(range(len(question.words))) - _named(question) - covered(question, tool)
        return any(question.words[at].stem not in COMMON for at in rest)

    def foreign(self, question: Question, tool: Profile) -> list[range]:
        """Each run of words that `tool` does not know, even as a slip of the keyboard."""
        named, own = _named(question), self._terms[tool.name] | _GENERAL

        def is_foreign(at: int) -> bool:
            word = question.words[at]
            typed = question.text[word.start : word.end].lower()
            if at in named or word.stem in tool.stems or {word.stem, typed} & COMMON or set(terms(typed)) <= own:
                return False
            # "Rev", "yld" and "fwd" are short for something that the selector has weighed.
            if len(typed) < 3 or (len(typed) == 3 and not question.text[word.start : word.end].isupper()):
                return False
            is_slip = len(typed) > 3 and process.extractOne(typed, tool.stems, scorer=OSA.distance, score_cutoff=1)
            return not is_slip or symbols.is_ordinary(typed)

        runs = [list(run) for foreign, run in groupby(range(len(question.words)), is_foreign) if foreign]
        return [range(run[0], run[-1] + 1) for run in runs]


def covered(question: Question, tool: Profile) -> set[int]:
    """The positions of all the words that `tool` accounts for."""
    cues = [phrase for each in tool.cues.values() for phrase in (*each.before, *each.after)]
    choices = [phrase for choice in tool.choices.values() for phrases in choice.values() for phrase in phrases]
    return positions({*tool.keywords, *tool.words, *cues, *choices}, question)


def positions(phrases: Collection[Phrase], question: Question) -> set[int]:
    return {at for found in occurrences(phrases, question.words) for at in found}


def text_of(run: range, question: Question) -> str:
    return question.text[question.words[run[0]].start : question.words[run[-1]].end]


def instruments(question: Question) -> list[str]:
    found = [each for each in question.mentions if each.sure and each.kind not in ("window", "amount")]
    return [each.readings["instrument"] for each in found if "instrument" in each.readings]


def _named(question: Question) -> set[int]:
    return {at for mention in question.mentions if mention.sure for at in question.positions(mention)}
