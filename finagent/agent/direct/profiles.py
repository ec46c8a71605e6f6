"""A tool and a question, in the form in which they are fitted to each other."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, get_args, get_origin

from langchain_core.tools import BaseTool
from pydantic import ValidationError

from finagent.agent.direct import vocabulary
from finagent.agent.direct.vocabulary import Phrase, phrases_of, words_of
from finagent.language.mentions import Mention
from finagent.language.reader import read
from finagent.tools.spec import ToolSpec, spec_of


class Question:
    def __init__(self, text: str, known: Collection[str]) -> None:
        self.text = text
        self.words = words_of(text, known)
        self.mentions = [mention for mention in read(text).mentions if self.positions(mention)]

    def positions(self, mention: Mention) -> range:
        start = sum(word.end <= mention.start for word in self.words)
        return range(start, sum(word.start < mention.end for word in self.words))


class Cues(NamedTuple):
    before: frozenset[Phrase]
    after: frozenset[Phrase]
    never: frozenset[Phrase]
    never_then: frozenset[Phrase]


class Profile:
    def __init__(self, tool: ToolSpec) -> None:
        schema = tool.arguments
        self.name = tool.name
        self.bare = tool.bare
        self.fills = tool.fills
        self.kinds = {fill.kind for fill in self.fills.values()}
        self.cues = {
            name: Cues(*map(phrases_of, (fill.before, fill.after, fill.never, fill.never_then)))
            for name, fill in self.fills.items()
        }
        self.choices = {
            name: {value: phrases_of(cues) for value, cues in fill.choices.items()}
            for name, fill in self.fills.items()
            if fill.choices
        }
        self.lists = {name for name in self.fills if _is_list(schema.model_fields[name].annotation)}
        self._amounts = [name for name, fill in self.fills.items() if fill.kind == "amount"]
        self.is_calculation = bool(self._amounts) and "currency" not in self.kinds
        self.keywords = phrases_of(tool.keywords)
        self.words = phrases_of(tool.words) | vocabulary.FILLER
        self.words |= vocabulary.SCENARIO if self.is_calculation else frozenset()
        groups = [self.keywords, self.words, *(each for cues in self.cues.values() for each in cues)]
        groups += [each for choice in self.choices.values() for each in choice.values()]
        self.stems = {stem for group in groups for phrase in group for stem in phrase}
        self._schema = schema

    def plain(self, kind: str) -> list[str]:
        return [name for name, fill in self.fills.items() if fill.kind == kind and fill.plain]

    def accepts(self, arguments: Mapping[str, Any]) -> bool:
        amounts = [arguments[name] for name in self._amounts if name in arguments]
        if self.is_calculation and not (amounts and (len(arguments) > 1 or self.lists)):
            return False
        # Cash flows with no sign written leave open which of them were paid in.
        if any(isinstance(flows, list) and not min(flows) < 0 < max(flows) for flows in amounts):
            return False
        currencies = [arguments[name] for name in self.plain("currency") if name in arguments]
        if len(set(currencies)) < len(currencies):
            return False
        try:
            self._schema.model_validate(dict(arguments))
        except ValidationError:
            return False
        return True


def profile_of(tool: BaseTool) -> Profile | None:
    """None for a tool that does not say how a question fills it."""
    spec = spec_of(tool)
    return Profile(spec) if spec else None


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) is list or any(get_origin(each) is list for each in get_args(annotation))
