"""What a question wants done with the data, as far as its wording shows."""

import re
from typing import Literal

from finagent.language.reader import Reading

Intent = Literal["data", "explanation", "concept", "judgement", "forecast", "order"]

_ORDER = re.compile(
    r"^\W*(?:(?:please|can you|could you|go ahead and|go|now) )*(?:(?:buy|sell|short|purchase) (?:me |my |all |some |"
    r"[$£€₹]?\d)|"
    r"(?:place|cancel|submit|execute|set(?: up)?) .{0,30}\b(?:order|trade|alert|stop.loss)|transfer |withdraw )",
    re.I,
)
_FORECAST = re.compile(
    r"\b(?:predict\w*|forecast\w*|tomorrow|guarantee\w*|will (?!you\b|i\b|we\b)|going to|gonna|about to|"
    r"next (?:week|month|quarter|year|few|\w+ (?:day|week|month|year)s?|crash|recession|rally|\w+day)|"
    r"by (?:the )?(?:end of|year.end|christmas)|headed|heading|where .{1,40} going)",
    re.I,
)
_PREDICT = re.compile(r"\b(?:predict|how long (?:until|till|before) (?!.*\b(?:open|close|report|earnings)))", re.I)
# What is scheduled, and what others expect, are facts about today.
_SCHEDULED = re.compile(
    r"\b(?:analysts?|target|open\w*|closed|(?<!on )holiday|ex.div\w*|(?:when|date|day)\b.*\b(?:earnings|reports?|"
    r"results|dividend))\b",
    re.I,
)
_JUDGEMENT = re.compile(
    r"\b(?:sh(?:ou|u|o)l?d (?:i|we) (?!save|put away|set aside|expect|get\b(?! in| out| some| more))|"
    r"(?:would|do) you (?:say|buy|think|pick|recommend|sell|hold|choose|put|invest)|your (?:view|opinion|take)|"
    r"thoughts\b|deserves?\b|worth (?:it|a (?!year|month|week)|buying|holding|owning|investing|getting|keeping|adding)|"
    r"(?:over|under)(?:valued|priced)|too (?:late|risky|expensive)|value trap|buy the dip|"
    r"(?:good|bad|safe|safer|smart|better|best|solid|wise|decent|sensible|great|right) (?:\w+[ -]){0,2}?"
    r"(?:buy|investment|bet|pick|idea|time to|choice|stock|hold|value|entry)\b|"
    r"(?:is|are) (?:\S+ ){1,4}an? (?:buy|sell|hold|bargain|bubble)|"
    r"(?:which|what)(?: one)?(?: is|['’]s)? (?:the )?(?:better|safer)|better for|or .{1,40} for the (?:next|long)|"
    r"buy,? (?:or )?(?:sell|hold|wait|avoid)|(?:hold|sell|keep) or |time to (?:buy|sell)|"
    r"(?:bull|bear)(?:ish)? (?:and|or|case|vs)|pros and cons|case (?:for|against)|^\S+ buy\W*$|as an investment|"
    r"how (?:safe|healthy|sustainable)|(?:is|are|looks?|call) .{1,40} (?:healthy|sustainable|safe|sensible|wise)\W*$|"
    r"stronger case|makes? sense|"
    r"(?:dumb|stupid|crazy|silly|terrible|smart|wise) (?:idea|move)|hang(?:ing)? on|hold on to|get (?:out|rid) of|"
    r"or .{1,40} for (?:an? |my ).{0,20}(?:hold|portfolio|retirement|isa|ira|pension)|"
    r"average down|cut my loss|take (?:my |some )?profits?|how (?:worried|concerned)|can i (?:trust|rely|count)|"
    r"(?:is|are) (?:he|she|they) right|talk me|"
    r"buy and (?:hold|forget)\W*(?:for|$)|thinking (?:of|about) (?:buy|sell|invest|dump|add)ing)",
    re.I,
)
_FACTUAL = re.compile(
    r"\b(?:how (?:much|many)|analysts?|rsi|worst (?:\w+ ){0,4}today|"
    r"what(?:['’]s| is| would) (?:the|my) (?:profit|gain|loss|balance|total))\b",
    re.I,
)
_EXPLANATION = re.compile(
    r"\b(?:why|explain\w*|eli5|meaning of|how come|how is that possible|what (?:\w+ )?differs|defin\w+|what (?:does|"
    r"do) .{1,60} mean|means? what|tells? (?:me|you|us)(?=\W*$)|"
    r"how (?:does|do) .{1,60} (?:work|affect|differ)|summari[sz]e|interpret|"
    r"don['’]?t (?:get|understand)|keeps? (?:hearing|seeing|mentioning|saying)|"
    r"in (?:plain|simple) (?:english|words|terms))\b",
    re.I,
)
_GENERAL = re.compile(
    r"\b(?:what(?:['’]?s| is| are|ch is) (?:exactly )?(?:an? |meant|the (?:point|diff|purpose|idea)|(?!the\b))|"
    r"diff(?:erence)?\b|what happens|how (?:is|are) .{1,40} (?:calculated|taxed|different)|"
    r"how (?:do|does|can) (?!.*\bmy (?:portfolio|holdings)))",
    re.I,
)
_LIVE = re.compile(
    r"\b(?:today|now|current\w*|latest|last|this (?:morning|week)|doing|happening|going|moving|open)\b", re.I
)
_PARTICULAR = re.compile(
    r"\b(?:my|show|list|give|get|find|read|send|who|when|where|how (?:much|many)|rates?|prices?|figures?|data)\b", re.I
)
_APPRAISAL = re.compile(
    r"\b(?:good|bad|safe|wise|smart|buy|buying|sell|hold|keep|dump\w*|invest|investing|opinion|think|reckon|verdict|"
    r"retirement|long.term|cheap|expensive|healthy|worried|avoid|recommend)\b",
    re.I,
)
# What people often ask for and no built-in tool has. A card of some other data would pass for an answer.
_UNAVAILABLE = re.compile(
    r"\b(?:short (?:interest|float|ratio)|sold short|days to cover|order book|level (?:2|ii|two)|bid.{1,5}ask|"
    r"(?:options?|calls?|puts?) (?:chain|prices?|premiums?|flow)|(?:call|put) options?|implied vol\w*|open interest|"
    r"put.call|insiders?|institutional|13F|hedge funds?|foreign institutions|(?:promoter|fii|dii) \w+|(?:biggest|"
    r"largest|top) shareholders?|"
    r"credit (?:ratings?|default|scores?)|CDS|(?:moody['’]?s|fitch) rat\w+|ESG|carbon|emissions|dark pool|sentiment|"
    r"(?:FD|CD|deposit|savings|mortgage|repo|base|unemployment|inflation)(?: interest)? rates?(?! (?:of|is|at|were)\b)|"
    r"CPI|GDP|payrolls|market share|subscribers|(?:active|daily|monthly) users|deliver(?:ed|ies)|same.store|"
    r"segment\w*|by (?:region|country|product|division)|salary|compensation|bonus(?! issue| share)|(?:ceo|"
    r"boss)\S* (?:\w+ ){0,4}(?:pa(?:y|id)|earn\w*|ma[kd]e)|"
    r"IPO calendar|upcoming IPOs?|grey market)\b",
    re.I,
)
_SUBJECTS = frozenset({"instrument", "place", "currency", "expression"})


def intent_of(reading: Reading, *, inherits: bool) -> Intent:
    """`inherits` says whether the question leans on calls of the turn before."""
    text = reading.text
    figures = sum(mention.kind in ("amount", "rate", "number", "duration") for mention in reading.sure)
    is_sum = figures > 1 and not reading.instruments
    if _ORDER.search(text) and not re.search(r"\b(?:return|profit|gain|loss|how|what|should)\b", text, re.I):
        return "order"
    if _JUDGEMENT.search(text) and not (is_sum or _FACTUAL.search(text)):
        return "judgement"
    is_ahead = any(mention.kind == "future" for mention in reading.mentions)
    is_supposed = re.search(r"(?i)\b(?:if|suppose|assuming)\b[^?]*\d ?%.*\b(?:what|how much)\b", text)
    is_worked_out = is_sum or is_supposed or (inherits and figures) or {"amount", "currency"} <= reading.kinds
    if _PREDICT.search(text) and not (is_sum or re.search(r"\banalysts?\b", text, re.I)):
        return "forecast"
    if (is_ahead or _FORECAST.search(_asked(text))) and not (is_worked_out or _SCHEDULED.search(text)):
        return "forecast"
    has_subject = (
        is_sum or _kinds(reading) & _SUBJECTS or re.search(r"\w [A-Z]\w+['’]s\b|\b(?:is|are) my\b|['’]s my\b", text)
    )
    if _EXPLANATION.search(text):
        return "explanation" if reading.instruments or is_sum or inherits or _LIVE.search(text) else "concept"
    if _GENERAL.search(text) and not (has_subject or _LIVE.search(text) or (inherits and (figures or _leans(text)))):
        return "concept"
    return "data"


def unavailable(reading: Reading) -> list[str]:
    """A sum may mention a salary or a mortgage rate, and is not asking for one."""
    is_sum = reading.kinds & {"amount", "rate"} or sum(mention.kind == "number" for mention in reading.sure) > 1
    return [] if is_sum and not reading.instruments else _UNAVAILABLE.findall(reading.text)


def is_talk(reading: Reading, explained: str) -> bool:
    """Whether a question that no tool fits can be answered in general words."""
    has_name = any(each.start and each.text.istitle() and each.text not in explained for each in reading.mentions)
    has_name = has_name or bool(re.search(r" [A-Z]\w+['’]s\b", reading.text))
    return not (_kinds(reading) or has_name or _LIVE.search(reading.text) or _PARTICULAR.search(reading.text))


def is_about_a_term(reading: Reading) -> bool:
    """Whether a question with figures only uses them as examples: "how does a beta of 1.5 differ from 0.5?"."""
    return bool(re.search(r"(?i)\b(?:differs?|good or bad|tell me|is that)\b", reading.text))


def is_appraisal(reading: Reading) -> bool:
    """Whether a question about an instrument that no tool fits asks for an opinion of it."""
    return bool(_APPRAISAL.search(reading.text)) and not re.search(r"\bhow (?:much|many)\b", reading.text, re.I)


def _asked(text: str) -> str:
    """Without a first sentence that only tells of the asker's plans: "I move next month. What is ...?"."""
    story, rest = [*re.split(r"[.:] ", text, maxsplit=1), ""][:2]
    is_claim = re.search(r"\?|\b(?:will|going to|gonna|predict|forecast)", story, re.I)
    return (
        rest
        if re.match(r"(?:what|where|how(?: much| many \w+)?)(?:['’]s| is| are| does| do)\b.*\?", rest, re.I)
        and not is_claim
        else text
    )


def _kinds(reading: Reading) -> frozenset[str]:
    """A lone currency is part of a term, as in "dollar cost averaging"."""
    return reading.kinds - ({"currency"} if [each.kind for each in reading.sure] == ["currency"] else set())


def _leans(text: str) -> bool:
    return bool(re.search(r"\b(?:its?|their|they|that|the diff\w*\W*$)\b", text, re.I))
