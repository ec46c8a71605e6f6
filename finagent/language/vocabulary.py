"""The small words of English, by what they can do to a question. A tool's own words are declared with the tool."""

from finagent.language.phrases import Phrases

_COURTESY = """please, pls, plz, thanks, thank you, thx, ty, cheers, ta, hi, hey, hello, hiya, yo, ok, okay, morning,
    good morning, good afternoon, good evening, quick, quickly, quick one, quick question, real quick, just, kindly,
    mate, now, right now, rn, atm, at the moment, at present, today, this morning, currently, current, latest, live,
    stock, share, the, show, show me, check, pull up, bring up, get, get me, fetch, load, display, retrieve, give me,
    gimme, can you, could you, um, uh, er, hmm, so, well, right, bro, dude, man, sir, alright, asap, just now,
    as of now, as of today, this afternoon, presently, if you can, if possible, many thanks, thanks a lot,
    thanks in advance, sorry, for me, if you would, when you can, much appreciated, at the minute, buddy"""
# "And", "will", "should", "why", "not", "my" and "I" are absent on purpose: each can change what is asked.
_FILLER = """what, is, are, was, were, be, been, do, does, did, has, have, had, got, how, how much, a, an, of, for, on,
    in, at, to, from, over, with, about, during, it, its, their, they, me, us, give, tell, see, list, find, look up,
    lookup, look at, take a look at, have a look at, grab, pull, would you, will you, can u, could u, can i see,
    can i get, can i have, could i see, could i get, could i have, may i see, may i have, can we see, let me see,
    let me know, let see, i want, i need, id like, i would like, need, want, know, do you know, do you have, you got,
    have you got, any idea, im wondering, i was wondering, curious, im curious, remind me, look like, looking like,
    these days, so far, again, exactly, roughly, inc, corp, plc, ltd, company, most recent, what sort of, what kind of,
    howre, whatre, run, open up, provide, would you mind, telling me, showing me, help me, i wanna, can i check,
    can i know, may i know, im looking for, looking for, actually, a look at, fill me in, update me, available, figure,
    number, calculate, compute, work out, send, send me, read me, read out, call up, dig up, let have, let look at,
    let have a look at, id love, id appreciate, id be grateful, would you be so kind as to, im after, like to,
    a quick look at, peek at, bring me, wondering, checking, we at, detailed"""
_SCENARIO = """i, we, my, our, im, id, ive, weve, am, if, and, then, will, would, ill, that, this, say, suppose, assume,
    assuming, expect, expecting, around, approx, calc, calculator, figure out, come to, come out to, amount,
    money, so, but, as, percentage, percent, them, having, into, put, putting"""

# All that may stand beside a bare name: "tsla please" asks for a quote, and "what is Bitcoin" does not.
COURTESY = Phrases(_COURTESY)
FILLER = Phrases(_COURTESY, _FILLER)
# How people set out a sum.
SUM_FILLER = Phrases(_COURTESY, _FILLER, _SCENARIO)
# In a change to a sum, "then" and "and" would add a step to it.
CHANGE_FILLER = Phrases(_COURTESY, _FILLER, "if, i, we, that, say, assume, assuming")
# "What is the latest GDP figure?" does not ask what GDP is.
MEANING_FILLER = Phrases(
    "what, is, are, does, do, a, an, the, of, exactly, please, thanks, can you, could you, tell me"
)
COMPARING = Phrases("compare, comparison, compared, side by side, both, each of")

# How many times a year, the adjectives that say so, and what follows an amount to say so.
FREQUENCIES = {
    "year": (1, "annual, yearly", "a year, per year, each year, every year, annually, per annum, /yr, pa"),
    "half-year": (2, "semiannual, semi-annual, half-yearly", "every six months, twice a year, semiannually"),
    "quarter": (4, "quarterly", "a quarter, per quarter, each quarter, every quarter"),
    "month": (12, "monthly", "a month, per month, each month, every month, /mo, pm, pcm"),
    "fortnight": (26, "fortnightly", "a fortnight, per fortnight, each fortnight, every fortnight"),
    "week": (52, "weekly", "a week, per week, each week, every week, /wk"),
    "day": (365, "daily", "a day, per day, each day, every day"),
}
# Before a noun these belong to the noun: "$500 monthly return" is not $500 a month.
FREQUENCY_ADJECTIVES = Phrases("annual, yearly, semiannual, quarterly, monthly, fortnightly, weekly, daily").forms
# These change what a figure is, so beside figures they count only when they are bound to one, or within a phrase.
QUALIFIERS = Phrases(
    *(f"{adjectives}, {adverbs}" for _, adjectives, adverbs in FREQUENCIES.values()),
    """after, before, half, twice, fixed, real, net, gross, only, plus, minus, more, less, extra, another, down,
    off, first, last, left, remaining, until, till, by""",
).forms - {"a"}
# Beside a stated time these name a second one: "worth today in ten years", "in 2020 and now".
PRESENT = Phrases("now, today, current, currently, latest, present, presently").forms
# What a sum may gain in all as well as each year, and the words that make it each year's.
GAINS = Phrases("return, returning, growth, growing, earns, earning, yields, yielding").forms
YEARLY = Phrases("annual, annually, yearly, year, yr, y, annum, pa, p.a., apr, rate, interest").forms

FUTURE = Phrases("will, ill").forms

PREPOSITIONS = Phrases("at, to, from, for, by, in, into, over, after, until, till, since, within").forms
# The prepositions that lead to a figure without giving it a part to play: "at 5%" is any rate, "to $500" an end.
LEADS = {"amount": set(), "rate": {"at"}, "duration": {"for", "over"}, "age": {"for", "over", "in"}}
# After these a date is one end of something, and not the period asked about.
BOUNDS = Phrases("to, from, by, until, till, before, after, since, than, vs, versus, against").forms
# May stand between a cue and its figure: "growth rate of about 6%".
LINKS = Phrases("of, is, are, was, it, a, an, the, about, around").forms
BEING = Phrases("is, are, was, be").forms
UNITS = Phrases("shares, units, coins, ounces, oz, grams, g, kilograms, kilos, kg, barrels")
# These say nothing of a figure that they touch.
NEUTRAL = (
    LINKS
    | Phrases(
        """on, with, and, then, but, so, if, what, how, much, i, we, my, me, will, would, be, do, does, that, this, say,
    suppose, assume, assuming, expect, expecting, approx, roughly, calculate, compute, please, pls, thanks"""
    ).forms
)
JOINERS = Phrases("and, vs, versus").forms
# "How much of QQQ is Apple" and "gold in bitcoin" name two instruments, but do not list them.
RELATIONS = Phrases("in, of, for, on, per, at, is, from, by").forms
COMPARATORS = Phrases(
    values={
        **dict.fromkeys(("<", "under", "below", "less than", "lower than", "smaller than"), "<"),
        **dict.fromkeys((">", "over", "above", "more than", "greater than", "higher than", "bigger than"), ">"),
        **dict.fromkeys(("<=", "≤", "at most", "up to", "no more than"), "<="),
        **dict.fromkeys((">=", "≥", "at least", "no less than"), ">="),
    }
)
