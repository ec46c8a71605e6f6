"""The sums that follow a look-up: a holding's value, a price in another currency, a return, a difference."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.agent.direct.profiles import Profile
from finagent.agent.direct.vocabulary import words_of
from finagent.agent.guide.calculators import calculation, plain, set_aside
from finagent.agent.guide.card_figures import AT_TARGET, Money, one_from_each
from finagent.agent.guide.lines import PRICE_TOOL
from finagent.agent.guide.wanted import BOUGHT, WAY, Wanted
from finagent.agent.subject import instruments_in
from finagent.language.mentions import Mention
from finagent.language.reader import read
from finagent.market.currencies import to_major


def _stems(words: str) -> set[str]:
    return {word.stem for word in words_of(words)}


WORDS = _stems("value worth profit loss gain return make made lose lost bought paid sold cost buy cash hold own share")
WORDS |= _stems("how many rise fall fell drop convert total account percent percentage")

OPERATORS = _stems("minus plus divided by times ratio")

_INCOME = re.compile(r"\b(?:income|collect|pays? me|paid out|(?:get|earn|receive) (?:a|per|each) year)\b", re.I)
_ON_COST = re.compile(r"\byield on (?:my )?cost", re.I)
_GAIN = re.compile(r"\b(?:make|gain|profit|earn)\b", re.I)
_WEIGHT = re.compile(r"\b(?:(kilo\w*|kg)|grams?)\b", re.I)
GRAMS_AN_OUNCE = 31.1035
_DAYS_GAIN = re.compile(
    r"(?i)^(?!.*\b(?:worth|value|s[eo]l[dl])).*\b(?:ma[kd]e|los[et]|gain|mov|chang|up\b|down\b)[^.?]* today\b(?!['’])"
)


class Sum(NamedTuple):
    call: DirectCall
    note: str = ""
    """What the calculator's bare result is."""
    price: float | None = None
    """For a conversion of a budget: what the result is then divided by."""


def taken_later(mentions: Sequence[Mention], text: str, tool: Profile) -> list[Mention]:
    """The mentions that a sum will use, so that `tool` need not."""
    wanted = Wanted(text, mentions)
    if tool.is_calculation:
        # A count of shares is not the amount of a backtest.
        return [*wanted.targets, *(wanted.counts if "ticker" in tool.fills else set_aside(tool.name, mentions, text))]
    if "from_currency" in tool.fills:
        return []
    targets = [] if "currency" in tool.fills else wanted.targets
    return [each for each in (*wanted.counts, *targets, wanted.paid, wanted.budget, wanted.move) if each]


def is_holding(text: str, inherited: Sequence[str] = ()) -> bool:
    """Whether the question is about a quantity of an instrument, or what was paid for it."""
    reading = read(text)
    wanted = Wanted(text, reading.mentions)
    is_dated = bool(reading.kinds & {"date", "window"}) and not wanted.paid
    is_sum = wanted.counts or wanted.paid or wanted.budget or wanted.move
    return bool((is_sum if reading.instruments else inherited and wanted.counts) and not is_dated)


def look_ups(text: str) -> dict[str, float]:
    """The scores of the tools that give the figure by which a holding is multiplied."""
    if AT_TARGET.search(text):
        return {"get_analyst_ratings": 1.3}
    if _ON_COST.search(text) or (_INCOME.search(text) and not (BOUGHT.search(text) or WAY.search(text))):
        return {"get_dividends": 1.3}
    # "If it falls 20%" supposes a move, and does not ask for the news of one.
    is_supposed = Wanted(text, read(text).mentions).move and re.search(r"(?i)\bif\b", text)
    unwanted = dict.fromkeys(["get_portfolio", *(["get_stock_news"] if is_supposed else [])], 0)
    return {PRICE_TOOL: 0.9, "get_crypto_price": 1.1} | unwanted


def is_income(text: str, before: Sequence[DirectCall]) -> bool:
    """Whether a count of shares follows a question about their dividend, and so asks what they are paid."""
    is_counted = Wanted(text, read(text).mentions).counts and not read(text).instruments
    is_other = re.search(r"(?i)\b(?:worth|value|cost|price|buy|sell)\b", text)
    return bool(is_counted and [call.tool for call in before] == ["get_dividends"] and not is_other)


def following(text: str, calls: Sequence[Call]) -> list[Sum]:
    """The sums that the question asks for on each result alone."""
    wanted = Wanted(text, read(text).mentions)
    label = "Change" if wanted.counts and _DAYS_GAIN.search(text) and not (wanted.paid or wanted.move) else None
    if not (found := one_from_each(calls, text, label)):
        return []
    count = wanted.counts[0].value if wanted.counts else None
    if len(found) > 1:
        currencies = {each.currency for each in found}
        is_converted = {each.value for each in wanted.targets} - currencies or (wanted.targets and len(currencies) > 1)
        return [made for each in found for made in _on_one(wanted, each, None, text)] if is_converted else []
    value, currency = found[0]
    if label and count:
        change = calculation(f"{plain(count)} * {plain(value)}")
        return [Sum(change, f"The calculation is the day's gain or loss, in {currency}.")]
    if count and AT_TARGET.search(text) and _GAIN.search(text) and not wanted.paid and calls[0].data.get("price"):
        now = to_major(calls[0].data["price"], calls[0].data["currency"])
        gain = calculation(f"{plain(count)} * ({plain(value)} - {plain(now)})")
        return [Sum(gain, f"The calculation is the gain from today's price to that target, in {currency}.")]
    if (
        (weight := _WEIGHT.search(text))
        and " futures" in calls[0].text
        and re.match("Gold|Silver|P[la]", calls[0].text)
    ):
        found[0] = Money(value / GRAMS_AN_OUNCE * (1000 if weight[1] else 1), currency)
        made = list(_on_one(wanted, found[0], count or 1, text))
        return [each._replace(note=f"{each.note} A troy ounce is {GRAMS_AN_OUNCE} grams.".strip()) for each in made]
    return list(_on_one(wanted, found[0], count, text))


def quantity(money: float, price: float, text: str, written: str = "") -> Sum:
    """`written` is the sum that `money` comes from."""
    whole = f" That is {money // price:,.0f} whole shares." if re.search(r"(?i)\b(?:whole|full) shares", text) else ""
    return Sum(
        calculation(f"{written or plain(money)} / {plain(price)}", 6), f"The calculation gives the quantity.{whole}"
    )


def unconverted(text: str, calls: Sequence[Call]) -> list[str]:
    """The currencies that were asked for and that no result is in."""
    mentions, shown = read(text).mentions, " ".join(call.text for call in calls)
    written = {each.currency for each in mentions}
    return [each.text for each in Wanted(text, mentions).targets if each.value not in (*written, *shown.split())]


def unworked(text: str, calls: Sequence[Call]) -> list[str]:
    """The words that asked for a sum, for when none could be made."""
    mentions = read(text).mentions
    wanted, shown = Wanted(text, mentions), " ".join(call.text for call in calls)
    if not any(instruments_in(call.arguments) for call in calls):
        # A calculator's result is in the money that it was given.
        written = {each.currency for each in mentions} - {None}
        return [each.text for each in wanted.targets[:1] if written and each.value not in (*written, *shown.split())]
    given = [value for call in calls for value in call.arguments.values()]
    figures = (*wanted.counts, wanted.paid, wanted.budget, wanted.move)
    left = [each for each in figures if each and each.value not in given]
    return [each.text for each in (*left, *(each for each in wanted.targets if each.value not in shown))]


def _on_one(wanted: Wanted, figure: Money, count: float | None, text: str) -> Iterator[Sum]:
    value, currency = figure
    if currency is None:
        return
    written = {each.currency for each in (wanted.paid, wanted.budget) if each} - {None}
    if written - {currency}:
        if wanted.budget and not wanted.paid:
            pair = {"from_currency": wanted.budget.currency, "to_currency": currency, "amount": wanted.budget.value}
            yield Sum(DirectCall("get_currency_exchange_rate", pair), "The calculation gives the quantity.", value)
        return
    if wanted.move and wanted.way:
        held, sign = f"{plain(count)} * " if count else "", "+" if wanted.way["up"] else "-"
        expression = f"{held}{plain(value)} * (1 {sign} {plain(wanted.move.value)} / 100)"
        yield Sum(calculation(expression), f"The calculation is the value after that move, in {currency}.")
    elif wanted.paid and _ON_COST.search(text):
        yield Sum(
            calculation(f"{plain(value)} / {plain(wanted.paid.value)} * 100", 4), "The calculation is in percent."
        )
    elif wanted.paid:
        arguments = {"buy_price": wanted.paid.value, "current_price": value}
        if cost := (count * wanted.paid.value if count else wanted.budget and wanted.budget.value):
            arguments["amount_invested"] = cost
        yield Sum(DirectCall("calculate_investment_return", arguments), f"The return is in {currency}.")
    elif wanted.budget:
        yield quantity(wanted.budget.value, value, text)
    elif others := [each.value for each in wanted.targets if each.value != currency]:
        for other in others:
            pair = {"from_currency": currency, "to_currency": other}
            yield Sum(DirectCall("get_currency_exchange_rate", pair | {"amount": round(value * (count or 1), 8)}))
    elif count:
        expression = f"{plain(count)} * {plain(value)}"
        yield Sum(calculation(expression), f"The calculation is in {currency}.")
