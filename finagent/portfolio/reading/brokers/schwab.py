"""Schwab: positions, transactions, the lots of one holding, and stock awards."""

import re
from dataclasses import replace
from itertools import zip_longest

from finagent.portfolio.reading.files import Row
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.tables import Table

_LOTS_OF = re.compile(r"(\S+) Lot Details", re.IGNORECASE)


def _name_lots(table: Table) -> None:
    """The symbol is only in the title."""
    titled = (found[1] for title in table.titles if (found := _LOTS_OF.match(title)))
    table.add_column("symbol", next(titled, ""))


def _join_awards(table: Table) -> None:
    """An award's figures are on the line below it, which has no date or symbol."""
    when, symbol = (table.columns[name][0].position if name in table.columns else 0 for name in ("date", "symbol"))
    rows: list[Row] = []
    for row in table.rows:
        if rows and not any("".join(row.cells[at : at + 1]) for at in (when, symbol)):
            cells = zip_longest(rows[-1].cells, row.cells, fillvalue="")
            rows[-1] = Row(rows[-1].line, [above or below for above, below in cells])
        else:
            rows.append(row)
    table.rows = rows


_ACCOUNTS = QuirkyLayout(
    "Schwab",
    ["action, fees comm", "symbol, price change pct, cost basis", "symbol, qty quantity"],
    currency="USD",
    dates="mdy",
    decimal=".",
    kind="security",
    market_priced_transfers=True,
    account_in_title=r"(?:for (?:account )?)(?!all.accounts)(.+?) as of|^([\w -]+ (?:\.\.\.|X{3,}-?)\d{3,4})$",
    account_in_file_name=r"^(.+_X+\d{3,4})_Transactions",
)
LAYOUTS = [
    _ACCOUNTS,
    replace(
        _ACCOUNTS,
        signs=["open date, cost share, holding period"],
        columns={"amount": "cost basis"},
        unread="price, market value",
        mend_table=_name_lots,
    ),
    replace(
        _ACCOUNTS,
        signs=["fairmarketvalueprice, netsharesdeposited"],
        columns={"quantity": "netsharesdeposited", "unit_cost": "fairmarketvalueprice"},
        unread="saleprice, description",
        actions={"transfer_in": "^lapse$"},
        market_priced_transfers=False,
        caution="Awards count as the shares deposited after tax. A brokerage history lists the same shares as "
        "Stock Plan Activity, so import only one of the two.",
        mend_table=_join_awards,
    ),
]
