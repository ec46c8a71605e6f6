"""What people put in a sum that a calculator has no argument for: a down payment, a share count, flows in words."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from finagent.agent.direct import DirectCall
from finagent.language.mentions import Mention
from finagent.language.reader import read

_LOAN, _GOAL, RETURN = "calculate_loan_payment", "calculate_savings_goal", "calculate_investment_return"
_TIMES_A_YEAR = {"annual": 1, "year": 1, "once a year": 1, "semi": 2, "half": 2, "quarter": 4, "week": 52, "daily": 365}
_OFTEN = "|".join(_TIMES_A_YEAR)
_COMPOUNDED = re.compile(rf"compound\w* ({_OFTEN})|\b({_OFTEN})[\w-]*(?: annual| yearly)? compounding", re.I)
_DOWN = re.compile(r" ?(?:(?:as|for|on) (?:a |the |my )?)?(?:down|deposit|trade.in)\b", re.I)
_DOWN_OF = re.compile(
    r"\b(?:down ?payment|deposit|trade.in|put(?:ting)? down)(?: of| is| worth| \w+ off| covers)? $", re.I
)
_WAY = re.compile(
    r"\b(?:(?P<out>invest|put|wired|lend|lent|wants?|pa(?:y|id)(?!\w* (?:back|me|out))|cost|outlay|spen[dt]|bought|"
    r"buy)|"
    r"back|promis|return|redeem|receiv|sold|sell|worth|inflow|took|withdr|get|got|bring|earn|generat|sav|pay|yield)",
    re.I,
)
_DCF, _CASH = "calculate_dcf", re.compile(r" (?:of |in )?cash\b(?! ?flow)", re.I)
_PUT = re.compile(r"\b(?:put|invest|deposit|park|leave|stick)\w* \W?\d", re.I)
_YEARLY = re.compile(
    r"(?: \w+)?(?: at the end of)? (?:(?:(?:a|per|each|every) year|annually|yearly)(?: for| over)?|(?:in )?each of)"
    r"(?= (?:the next )?\w+ years)",
    re.I,
)
MOST_YEARS = 50


def set_aside(tool: str, mentions: Sequence[Mention], text: str) -> list[Mention]:
    """The mentions that are no argument of `tool` as they stand, and that `adjusted` will use."""
    figures = [each for each in mentions if each.kind in ("rate", "amount", "number")]
    if tool == _LOAN:
        return [each for each in figures if _DOWN.match(text, each.end) or _DOWN_OF.search(text, 0, each.start)][:1]
    if tool == RETURN:
        return [each for each in figures if not each.currency and re.match(r" (?:shares|units)\b", text[each.end :])]
    if tool == _DCF and re.search(r"(?<!net )\bdebt\b", text, re.I):
        return [each for each in figures if _CASH.match(text, each.end)][:1]
    if tool == "calculate_irr" and _flows(text):
        return [each for each in mentions if each.kind in ("amount", "number", "date", "duration")]
    return []


def adjusted(call: DirectCall, text: str) -> DirectCall:
    tool, given = call
    aside = next(iter(set_aside(tool, read(text).sure, text)), None)
    if aside and tool == _LOAN and "principal" in given and not re.search(r"\b(?:borrow\w*|after)\b", text, re.I):
        paid = given["principal"] * aside.value / 100 if aside.kind == "rate" else aside.value
        return DirectCall(tool, given | {"principal": given["principal"] - paid})
    if aside and tool == RETURN and "buy_price" in given:
        return DirectCall(tool, given | {"amount_invested": round(aside.value * given["buy_price"], 8)})
    if aside and tool == _DCF:
        return DirectCall(tool, given | {"net_debt": given.get("net_debt", 0) - aside.value})
    if tool == _GOAL and set(given) == {"target", "annual_rate_pct", "years"} and _PUT.search(text):
        # The one amount is what goes in, though "savings account" sounds like a goal.
        tool, given = "calculate_compound_growth", {"principal" if k == "target" else k: v for k, v in given.items()}
    if tool == "calculate_irr":
        return DirectCall(tool, given | _flows(text))
    if tool == "calculate_compound_growth" and set(given) == {"principal", "annual_rate_pct", "years"}:
        principal, rate, years = (plain(given[name]) for name in ("principal", "annual_rate_pct", "years"))
        if re.search(r"\bsimple interest\b", text, re.I):
            return calculation(f"{principal} * (1 + {rate} / 100 * {years})")
        if often := _COMPOUNDED.search(text):
            times = _TIMES_A_YEAR[(often[1] or often[2]).lower()]
            return calculation(f"{principal} * (1 + {rate} / {100 * times}) ^ ({years} * {times})")
    return DirectCall(tool, given)


def yield_of_flows(text: str) -> DirectCall | None:
    """The IRR, for one who pays once, is paid several times and asks for the return without knowing the term."""
    flows = _flows(text) if re.search(r"\b(?:return|rate|yield)", text, re.I) and "rate" not in read(text).kinds else {}
    return DirectCall("calculate_irr", flows) if len(flows.get("cash_flows", ())) > 2 else None


def is_complete(call: DirectCall) -> bool:
    """What a schema cannot say: a goal needs a time or a pace."""
    return call.tool != _GOAL or bool({"years", "monthly_contribution", "current_savings"} & set(call.arguments))


def calculation(expression: str, places: int | None = None) -> DirectCall:
    """A quotient of rounded figures is rounded too, as its further digits would mean nothing."""
    return DirectCall("calculate", {"expression": expression if places is None else f"round({expression}, {places})"})


def plain(value: float) -> str:
    """A number as the calculator reads it."""
    return format(Decimal(f"{value:.15g}"), "f") if value >= 0 else f"(-{plain(-value)})"


def _flows(text: str) -> dict[str, Any]:
    """Cash flows whose signs are given by verbs: "put in 1,000 and get back 400 a year for 3 years"."""
    mentions = read(text).sure
    flows: list[float] = []
    for mention, following in zip(mentions, (*mentions[1:], None), strict=False):
        if mention.kind in ("amount", "number"):
            ways = list(_WAY.finditer(text, 0, mention.start))
            if not ways or mention.value <= 0:
                return {}
            repeats = following and following.kind == "duration" and _YEARLY.match(text, mention.end)
            years = following.value if following and repeats else 1
            if years > MOST_YEARS or years % 1:
                return {}
            flows += [-mention.value if ways[-1]["out"] else mention.value] * int(years)
    days = [each.readings["day"].isoformat() for each in mentions if "day" in each.readings]
    spans = sum(each.kind in ("date", "duration") for each in mentions) - len(_YEARLY.findall(text))
    # "Over four years" says no more than that the four flows after the first are yearly.
    spans -= not days and spans == 1 and any(each.readings.get("duration") == len(flows) - 1 for each in mentions)
    # A time that is not accounted for would move a flow.
    if not flows or not min(flows) < 0 < max(flows) or spans != len(days) or len(days) not in (0, len(flows)):
        return {}
    return {"cash_flows": flows} | ({"dates": days} if days else {})
