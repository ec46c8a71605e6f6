"""A loan as sheets of live formulas: its terms and totals by year, and its schedule by month."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from finagent.finance import checks, loans
from finagent.tools.call import Call
from finagent.tools.sheets import Cell, Sheet, Span, assumption, formula, total

# The schedule has rows for a term this long, so that the term can be changed.
ROOM_YEARS = 40
_COLUMNS = ("paid", "interest", "principal", "balance")
_MONEY = "amount"

Known = dict[str, Cell | Span]


def loan_sheets(call: Call) -> list[Sheet]:
    data = {"extra_monthly": 0, "lump_sum": 0, "lump_sum_month": 1} | call.data
    names = ("principal", "annual_rate_pct", "years", "extra_monthly", "lump_sum", "lump_sum_month")
    loan = loans.loan_payment(*(data[name] for name in names))
    room = max(ROOM_YEARS, math.ceil(data["years"]))
    sheet = Sheet("Loan")
    known = _terms(sheet, data, room)

    def line(label: str, key: str, text: str, value: float, unit: str = _MONEY) -> Cell:
        known[key] = cell = formula(text, value, unit, **known)
        return sheet.line(label, cell)

    sheet.heading("Result", None)
    # Past the end of the schedule the totals would be too low, and look right.
    fits = f"IF({{years}}<={room},ROUND({{years}}*12,0),NA())"
    line("Months in the term", "term", fits, checks.whole_months(data["years"]), "integer")
    total(line("Monthly payment", "payment", "-PMT({rate}/12,{term},{borrowed})", loan.monthly_payment))
    schedule = _schedule(loan, known, room * 12)
    columns = zip(schedule.rows[1], schedule.rows[-1], strict=True)
    known |= dict(zip(("month", "year", *_COLUMNS), columns, strict=True))
    line("Payments", "months", "MAX({month})", loan.months, "integer")
    line("Total interest", "total_interest", "SUM({interest})", loan.total_interest)
    line("Total paid", "total_paid", "SUM({paid})", loan.total_paid)
    saved = "ROUND({payment}*{term}-{total_paid},6)"
    line("Interest saved by paying extra", "saved", saved, data.get("interest_saved", 0))
    if "balance" in data:
        known["made"] = sheet.line("Payments made", assumption(data["payments_made"], "integer", (1, room * 12)))
        line("Still owed by then", "owed", "SUMIF({month},{made},{balance})", data["balance"])
        line("Interest paid by then", "so_far", 'SUMIF({month},"<="&{made},{interest})', data["interest_paid"])
    _by_year(sheet, loans.by_year(loan.schedule), known, room)
    return [sheet, schedule]


def _terms(sheet: Sheet, data: Mapping[str, Any], room: int) -> Known:
    sheet.heading("Assumptions", None)
    borrowed = assumption(data["principal"], _MONEY)
    if "price" in data:
        price = sheet.line("Price", assumption(data["price"], _MONEY))
        down = sheet.line("Down payment", assumption(data["down_payment"], _MONEY))
        borrowed = formula("{price}-{down}", data["principal"], _MONEY, price=price, down=down)
    return {
        "borrowed": sheet.line("Amount borrowed", borrowed),
        "rate": sheet.line("Annual rate", assumption(data["annual_rate_pct"], "%")),
        "years": sheet.line("Years", assumption(data["years"], limits=(0.1, room))),
        "extra": sheet.line("Extra each month", assumption(data["extra_monthly"], _MONEY)),
        "lump": sheet.line("Lump sum", assumption(data["lump_sum"], _MONEY)),
        "lump_month": sheet.line(
            "Lump sum with payment", assumption(data["lump_sum_month"], "integer", (1, room * 12))
        ),
    }


def _schedule(loan: loans.Loan, terms: Known, months: int) -> Sheet:
    sheet = Sheet("Loan schedule", "Loan schedule", frozen_rows=1)
    sheet.heading("Month", "Year", "Paid", "Interest", "Principal", "Balance")
    # The last payment clears whatever is left, so no rounding error outlives the term.
    due = "{payment}+{extra}+IF({month}={lump_month},{lump},0)"
    repaid = f"IF({{month}}={{term}},{{owed}},MIN({{owed}},{due}-{{interest}}))"
    owed = terms["borrowed"]
    for number in range(1, months + 1):
        values = vars(loan.schedule[number - 1]) | {"year": math.ceil(number / 12)} if number <= loan.months else {}
        row = terms | {"owed": owed}
        row["month"] = formula(f'IF(N({{owed}})>{{borrowed}}/10^12,{number},"")', values.get("month"), "integer", **row)
        for key, text, unit in (
            ("year", "ROUNDUP({month}/12,0)", "integer"),
            ("interest", "{owed}*{rate}/12", _MONEY),
            ("principal", repaid, _MONEY),
            ("paid", "{interest}+{principal}", _MONEY),
            ("balance", "{owed}-{principal}", _MONEY),
        ):
            row[key] = formula(f'IF({{month}}="","",{text})', values.get(key), unit, **row)
        sheet.add(*(cell for key in ("month", "year", *_COLUMNS) if isinstance(cell := row[key], Cell)))
        owed = row["balance"]
    return sheet


def _by_year(sheet: Sheet, years: Sequence[loans.Instalment], known: Known, room: int) -> None:
    sheet.heading("Year", "Paid", "Interest", "Principal", "Balance")
    for number in range(1, room + 1):
        values = vars(years[number - 1]) if number <= len(years) else {}
        this = formula(
            f'IF({{months}}>{(number - 1) * 12},{number},"")', number if values else None, "integer", **known
        )
        texts = [f"SUMIF({{year}},{{this}},{{{key}}})" for key in _COLUMNS[:-1]]
        texts.append("INDEX({balance},MIN({this}*12,{months}))")
        cells = (
            formula(f'IF({{this}}="","",{text})', values.get(key), _MONEY, this=this, **known)
            for key, text in zip(_COLUMNS, texts, strict=True)
        )
        sheet.add(this, *cells)
