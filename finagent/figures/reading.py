"""Reads what each number of a text is about: whose it is, what it measures, its day or period, and its direction."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from finagent.figures import dating, naming
from finagent.figures.numbers import CURRENCIES, Cell, Keys, Number, When, numbers, scale_in, units_in
from finagent.figures.sources import Names

Named = tuple[int, int, Keys]

_NO_FIGURE = re.compile(
    rf"{dating.DATE.pattern}|(?:[<>]|\b(?:above|below|over|under|than)) ?[01]\.0+\b(?!%)|"
    r"https?://\S+|(?<!\d)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|\b\d{1,4}[/.]\d\d?[/.]\d{1,4}\b|(?<![$£€])\b40[13] ?\(?[kKb]\b"
    r"|^[ #>]*(?:\d\d?[.)]|(?<=# )\d\.\d)(?= )|(?<![\w.$£€¥₹])(?<![A-Z]{3} )[136]M\b(?! shares| [A-Z]{3})"
    r"|(?<![$£€.,])\b\d[\d.]{0,5}[- ](?:year|month|week|day)s?\b|\b\d\d?-[KQ]\b|\b(?:every|each|per) \D?1(?![.,]?\w)"
)
_SENTENCE_END = re.compile(r"(?<!\bInc)(?<!\bvs)(?<!\bCorp)(?<!\bLtd)(?<!\bCo)(?<!U\.S)[.!?] +(?=[A-Z])")
_UP = (
    r"(?<!gave )(?<!given )(?<!makes )(?<!ma[dk]e )up(?:side|tick)?"
    r"|r[io]s(?:en?|es|ing)|gr[eo]w(?:n|th|ing)?|add(?:ed|ing)|(?:put|tacked) on"
    r"|(?:gain|climb|jump|increas|advanc|rall[yi]|surg|soar|appreciat|improv|expand|rebound|strengthen|leap)\w*"
    r"|widened|firmed|spiked?|recover(?:ed|y)|raise|larger|bigger|better|beat(?:s|ing)?|outperform\w*|inflow|premium|ahead|"
    r"raised|hiked?|higher|stronger|more|in the green|positive|profit|[▲↑⬆📈]"
)
_DOWN = (
    r"down(?:side|tick)?|(?:f[ae]ll|drop|declin|decreas|los[stei]|sl[iu][dpm]|shed|dip|plung|tumbl|retreat|depreciat)\w*"
    r"|(?:weaken|soften|reduc|crash|plummet)\w*|g[ai]ven? (?:up|back)|weaker|cheaper|smaller|worse(?:ned)?|behind|"
    r"sagged|sold off|pulled back|miss(?:ed|ing)?|(?:underperform|lagg|trail(?=ed))\w*|outflow|shortfall|less|"
    r"in the red|cut|beneath|narrowed"
    r"|s(?:hr)?[aiu]nk\w*|eas(?:ed|ing)|contract(?:ed|ion)|lower|drawdown|negative|minus|off|[▼↓🔻📉]"
)
_LEADS = re.compile(
    rf"(?i)(?<![\w/])(?!(?:\w+er|more|less|worse|beneath)\b(?! by))(?:({_UP})|{_DOWN})"
    r"(?:[ :(~]+(?:by|of|an?|about|around|almost|just|over|some|another|more than|was|is|\w+ly))*[ :(~]*$"
)
# What was moved stands between the verb and the figure: "lift the price by 3%".
_MOVES_BY = re.compile(
    r"(?i)\b(?:((?:lift|rais|boost|increas)\w*)|(?:cut|reduc|lower|trim)\w*) (?:the|its|their|your)(?: \w+){1,2} by"
    r"(?: about| around| roughly)? +$"
)
_TRAILS = re.compile(
    rf" +(?:(?:daily|annual|total|net|of|in) )?(?:({_UP}|above|over(?= (?:its|the|your) \S*\s?(?:average|target|cost|"
    rf"high|low)))|{_DOWN}|below|under|short)\b(?! *$|(?<!side) from| payment| by)"
)
_MAY_FALL = re.compile(
    rf"(?i)(?<!\w)(?:{_DOWN}|below|red|(?:wors|weak|lag|mov|spen|pay|outfl|outlay|buyback)\w*|paid|cap(?:ex|ital)|used)(?!\w)"
)
_ABOUT = r"(?: (?:about|around|roughly|approximately|nearly|just|only))? +$"
_STATES = re.compile(rf"(?i)\b(?:(?:price|P/?E|ratio|EPS|RSI|beta)(?: \S+)? *(?:of|is|was|:)|trad\w+ at){_ABOUT}")
_PAYS = re.compile(rf"(?i)\b(?:c[oa]mes? to|gets?|pay|paid|owe|costs?|worth|invest|save|borrow|receive|earn){_ABOUT}")
_DUE = re.compile(
    r"(?i)(?:[=≈:]|'s|^|\b(?:at|to|is|was|be|are|on|for|from|by|with|now|it|you|ha(?:ve|s)|ma[dk]es?|equals|leaves|hit"
    rf"|(?:total|gain|los|reach|profit|payment|balance|cost|target|high|low|close|value|volume)\w*(?: of)?)){_ABOUT}"
)
_COUNTS = re.compile(r"(?i)\b(?:number|count|aged?|retir\w+|scale|rank\w*|page|code|ticker|symbol|id)\b")
_ENDS = re.compile(r" *(?:$|[.,;)!(=]|(?:a(?:n?|s|t|nd|fter)|i[ns]|on|but|per|which|with|today|back|each|now)\b)")
_PAIRED = re.compile(r" *(?:and|vs\.?|versus|against|compared (?:to|with)) *")
_ASIDE = re.compile(r"\b(?:than|to|with|against|vs\.?|versus|\w*like|on|in|be\w+|above|by|\w+ing) (?:the )?$")
_OWNS = re.compile(r"(?:'s? +| +at +)#.?| +\(#\)")
_LINK = re.compile(r" *(?:[\w/]+ ){0,2}?(?:(for|at|\()|in|of|from|on)(?: the)? *| ")
# A label's own quantity, as in a row named "+100 bp", is not the unit of what it labels.
_A_QUANTITY = re.compile(r"(?:\d ?|\ba )(?:%|bps?\b|basis point)")
_REMARKS = re.compile(r"(?i)basis|source|notes?|working|calculation|formula|comments?|how|why")
_A_RATE = re.compile(r" *[\d.]+% *")
_SCALE_NOTE = re.compile(r"(?i)\bin (?:thousand|[mb]illion)s\b")


def read(text: str, names: Names) -> Iterator[Number]:
    """Every number but dates and the like. Those that are only counts or parts of names have `is_figure` false."""
    # Each replacement keeps the length, so that positions hold in the original.
    text = re.sub(r"(?m)^( *)\* ", r"\1- ", text).translate(str.maketrans("*_`\\\r\xa0\u202f−–‑’", "       ---'"))
    owners, section, currencies = Keys(), Keys(), units_in(text) & CURRENCIES
    header: list[str] = []
    heading, offset, table, listing, carried = "", 0, 0, False, When()
    is_in_header, scale = False, 1.0
    # A filing's passage comes as a quotation.
    text = re.sub(r"(?m)^> ", "  ", text)
    for line in text.split("\n"):
        cells, named = line.split("|"), list(names.find(line))
        words = naming.tags(" ".join(line[start:end] for start, end, _ in named))
        is_row = 1 < len(cells) == len(header) < 100
        found = numbers(_NO_FIGURE.sub(lambda match: "_" * len(match[0]), line))
        found = [n for n in found if not (n.whole and any(start <= n.start < end for start, end, _ in named))]
        if not is_row:
            # A note of scale holds to the end of the next table.
            scale = 1 if len(header) > 1 and not is_in_header else scale
            header, table, is_in_header = cells, offset, True
        elif is_in_header := is_in_header and all(number.is_year for number in found):
            header = _joined(header, cells)
        if is_in_header and (note := _SCALE_NOTE.search(line)):
            scale = scale_in(note[0].lower())
        # After a paragraph or a list, a figure may be about anything named since the last heading.
        was_listing, listing = listing, bool(re.match(r" *(?:[-•]|\d+[.)]) ", line))
        owners = section if not line.strip() or (was_listing and not listing) else owners
        breaks = [0, *(match.end() for match in _SENTENCE_END.finditer(line) if not is_row), len(line)]
        for start, end in pairwise(breaks):
            inside = [number for number in found if start <= number.start < end]
            _describe(line, start, end, inside, heading)
            last = _attribute(line, start, inside, [name for name in named if start <= name[0] < end], owners)
            owners = owners if len(cells) > 1 else last
            naming.name(inside, words, naming.tags(heading) - words if listing else Keys())
            carried = dating.place(line, start, end, inside, carried)
        caption = f"{heading} {header[0].strip() or header[1]}" if is_row else heading
        money = units_in(line if "currency" in line.lower() else caption) & CURRENCIES
        for number in found:
            if is_row:
                leading = line[: number.start].split("|")
                number.cell = Cell(table, offset, len(leading) - 1, leading[-1], _head(leading, header))
                _place_in_table(number, line, header, names)
                number.caption = naming.tags(heading)
            if len(cells) > 2 or is_row:
                _name_in_grid(number, cells[line.count("|", 0, number.start)], heading, words)
            number.heading = heading if listing else ""
            number.implied_units = (
                units_in(_A_QUANTITY.sub("", number.label)) & (CURRENCIES | {"%", "bp"}) or money or currencies
            )
            number.implied_scale = max(scale_in(number.label), scale_in(caption), scale if is_row else 1)
            number.may_be_rate = "%" not in text
            number.start, number.end = number.start + offset, number.end + offset
            yield number
        is_heading = line.strip() and len(cells) == 1 and not any(number.is_figure for number in found)
        heading = line[:200] if is_heading else heading
        section = owners if is_heading and named and not listing else section | _all(named)
        offset += len(line) + 1


def _name_in_grid(number: Number, cell: str, caption: str, owners: Keys) -> None:
    """In a grid whose columns are rates, only the caption says what the cells and the rates are."""
    if _A_RATE.fullmatch(number.label if number.cell else cell):
        said = caption.partition(",")[0] if number.cell else caption
        number.label, number.units = "", units_in(number.text)
        naming.call_it(number, naming.tags(said) - owners, Keys())


def _joined(header: Sequence[str], cells: Sequence[str]) -> list[str]:
    """A filing's header may go on in a second row, which has the periods."""
    if not dating.times_in(next((cell for cell in cells if cell.strip()), "")):
        return list(header)
    return [f"{above} {below}" if dating.times_in(below) else above for above, below in zip(header, cells, strict=True)]


def _head(leading: Sequence[str], header: Sequence[str]) -> str:
    """The cell that names a row. A column headed "Value" is named by the cell before it."""
    worded = [cell for cell in leading[:-1] if re.search(r"[A-Za-z][&/]?[A-Za-z]|\d{4}", cell)]
    is_beside = header[len(leading) - 1].strip() == "Value" and not re.search(r"\d|[A-Z]{2}:", "".join(worded))
    return " ".join(worded if is_beside else worded[:1])


def _all(named: Iterable[Named]) -> Keys:
    return frozenset(key for _, _, keys in named for key in keys)


def _describe(line: str, start: int, end: int, found: Sequence[Number], heading: str) -> None:
    may_fall = bool(_MAY_FALL.search(f"{line[start:end]} {heading}"))
    edges = [start, *(edge for number in found if not number.whole for edge in (number.start, number.end)), end]
    index, label = 0, ""
    for number in found:
        number.before = line[max(edges[index], number.start - 120) : number.start]
        # The words up to an early "and" still belong to the figure before, as in "a share and".
        ends = r"[,;] |^(?: \w+){0,3} and | and (?:an? )?$|^[^(]+\) (?:and|but) " if index else "[,;] |: an? "
        words = re.split(rf"{ends}|(?<=years )\(", number.before)[-1].split()[-11:]
        label = number.label = label if words == ["):"] else " ".join(words)
        index += 0 if number.whole else 2
        number.after = line[number.end : min(edges[index + 1], number.end + 60)] + "." * (index + 2 == len(edges))
        number.may_fall, number.sentence, number.lead = may_fall, line[start:end], line[start : number.start]
        word = _LEADS.search(number.before) or _MOVES_BY.search(number.before) or _TRAILS.match(number.after)
        number.direction = number.sign or (0 if not word else 1 if word[1] else -1)
        number.is_figure = not number.whole or _is_amount(number)


def _is_amount(number: Number) -> bool:
    """Digits alone are an amount where a value is due and no noun follows: "comes to 241", but not "has 241 stores"."""
    is_due = number.value > 10 and _DUE.search(number.before or " ") and not _COUNTS.search(number.label)
    is_due = (is_due or _STATES.search(number.before)) and not number.is_year
    is_each = re.match(r" (?:a|per) (?:month|share)", number.after) and not number.is_year
    return bool(is_each or ((is_due or _PAYS.search(number.before)) and _ENDS.match(number.after)))


def _attribute(line: str, start: int, found: Sequence[Number], named: Sequence[Named], inherited: Keys) -> Keys:
    """Give each number of a sentence the instruments that it may be about. Returns those that the next inherits."""
    asides = {name for name in named if _ASIDE.search(line[max(name[0] - 20, 0) : name[0]])}
    continues = not named or named[0] in asides or re.search(r"(?i)\b(?:its?|they|their) ", line[start : named[0][0]])
    subject = inherited if continues else named[0][2]
    owners, waiting, after_figure, linked = inherited, list(named), True, None
    for number in found:
        possessor = None
        while waiting and waiting[0][0] < number.start:
            name = waiting.pop(0)
            possessor = name[2] if _OWNS.fullmatch(line[name[1] : number.start] + "#" + number.after[:1]) else None
            owners = name[2] if after_figure and name not in asides else owners and owners | name[2]
            subject = name[2] if re.search(r"(?:while|whereas|but|;) $", line[start : name[0]]) else subject
            owners = subject if re.match(r", \w+ing ", line[name[1] : number.start]) else owners
            after_figure = name == linked
        if re.search(r"(?i)\b(?:its?|the (?:stock|company|fund|former))\b", number.before):
            owners |= subject
        if _PAIRED.fullmatch(number.before) or _PAIRED.fullmatch(number.after):
            owners |= subject | _all(name for name in named if name[0] < number.start)
        number.owners, after_figure = possessor or owners, after_figure or number.is_figure
        # In "2.3% against 0.9%" the second is that of whoever it was compared with before, or of one left unnamed.
        if not possessor and re.fullmatch(r" *(?:vs\.?|versus|against) *", number.before):
            number.owners = number.owners | inherited if inherited - number.owners else Keys()
        number.is_implied = not named and not re.search(r"(?i)\b(?:its?|they|their)\b", line[start : number.start])
        # In "15.5% (VOO: 13.6%)" the name is the next figure's.
        is_free = waiting and not re.match(r": +\W?\d", line[waiting[0][1] :])
        if is_free and (link := _LINK.fullmatch(line, number.end, waiting[0][0])):
            number.owners, linked = waiting[0][2] if link[1] else waiting[0][2] | owners, waiting[0]
        elif waiting and waiting[0] == named[0] and re.match(r"(?:At|With|Trading|Priced|Up|Down) ", line[start:]):
            number.owners = subject
    if "respectively" in line and len(named) > 1:
        figures = [number for number in found if number.is_figure]
        for index, number in enumerate(figures):
            number.owners = named[index][2] if len(figures) == len(named) else _all(named)
    # After a list of names, the talk may go back to what they are part of.
    return Keys() if len({keys for _, _, keys in named}) > 2 or not subject else _all(named) | subject


def _place_in_table(number: Number, line: str, header: Sequence[str], names: Names) -> None:
    column, cells, first = number.cell.column, line.split("|"), number.cell.head
    # A column of remarks is prose, and its figures are not what their row is named for.
    if _REMARKS.fullmatch(header[column].strip()):
        return
    # Beside the name of a line, "Value" says nothing. Beside that of a holding, it does.
    is_generic = header[column].strip() == "Value" and first and not any(names.find(first))
    number.label = f"{first} {'' if is_generic else header[column]} {number.before.rpartition('|')[2][-40:]}"
    column_title = header[column].title().replace("Fy", "FY")
    times = map(dating.times_in, (cells[column], column_title, "|".join(cells[:column])))
    number.when, number.when_else = next(filter(None, times), When()), dating.of_column(header[column])
    if own := _all(names.find(header[column])):
        number.owners = own | _all(names.find(first))
    elif not number.units:
        number.units = units_in(header[column]) & (CURRENCIES | {"%"})
    number.may_fall |= bool(_MAY_FALL.search(header[column])) or cells[column].strip().startswith("(")
    number.has_own_name = True
    owners = naming.tags(" ".join(number.label[start:end] for start, end, _ in names.find(number.label)))
    ends = frozenset({"high", "low"} if "range" in number.label.lower() else ())
    naming.call_it(number, naming.tags(number.label) - owners, naming.tags(cells[column]) | ends)
    if number.whole:
        number.is_figure = cells[column].strip().isdigit() and bool(first) and not number.is_year
        number.is_figure &= not re.search(r"(?i)rank|#|count|number|(?:year|month)s?\b(?! end)", header[column])
