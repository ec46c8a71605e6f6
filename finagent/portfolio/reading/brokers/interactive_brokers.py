"""Interactive Brokers: flex queries, the transaction history and the activity statement."""

import re

from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Record, Records
from finagent.portfolio.reading.tables import Table

_SECURITY = re.compile(r"([A-Z0-9. ]{1,12}?) ?\((?:([A-Z]{2}\w{9}\d)|\d+)\)")
_RESULT = re.compile(r"\(([A-Z0-9. ]{1,16}), (.+), ([A-Z]{2}\w{9}\d)\)$")


def _mend(record: Record, records: Records) -> None:
    text, about = record.text, record["name"]
    if result := _RESULT.search(about):
        text |= {"symbol": result[1].removesuffix(".OLD"), "name": result[2], "isin": result[3]}
        event = about[: result.start()].lower()
        text["action"] = (
            "split" if re.search("split|stock div", event) else "spinoff" if "spinoff" in event else "merger"
        )
        text["details"] = ""
        if text["action"] == "merger" and (proceeds := records.figure(record, "gross")) and proceeds.value > 0:
            text["action"] = "sell"
    elif security := _SECURITY.match(about):
        text |= {"symbol": record["symbol"] or security[1], "isin": record["isin"] or security[2] or "", "name": ""}
    is_pair = all(map(numbers.currency_of, record["symbol"].partition(".")[::2]))
    unnamed_trade = record["quantity"] and not (record["symbol"] or record["isin"] or about)
    if key(record["asset_type"]) in ("forex", "cash") or is_pair or unnamed_trade:
        text["action"] = "forex"
    elif record["code"] and not records.table.action and (quantity := records.figure(record, "quantity")):
        codes = record["code"].split(";")
        if "O" in codes and quantity.value < 0:
            text["action"] = "short"
        elif "C" in codes and "O" not in codes and quantity.value > 0:
            text["action"] = "cover"


def _one_level(table: Table) -> None:
    """The same trades or positions may be listed again in finer detail. Only one level counts."""
    if "detail_level" in table.columns:
        at = table.columns["detail_level"][0].position
        levels = [key("".join(row.cells[at : at + 1])) for row in table.rows]
        if level := next((x for x in ("order", "execution", "trade", "summary", "lot") if x in levels), ""):
            table.rows = [row for row, each in zip(table.rows, levels, strict=True) if each in ("", level)]


LAYOUTS = [
    QuirkyLayout(
        "Interactive Brokers",
        ["currencyprimary", "ibcommission", "clientaccountid", "header"],
        dates="mdy",
        decimal=".",
        kind="security",
        account_in_title=r"^Account Information Data Account ([A-Z]+[\d*]+)",
        currency_in_title="Base Currency ([A-Z]{3})$",
        market_priced_transfers=True,
        columns={
            "code": "code, open close indicator",
            "symbol": "symbol",
            "action": "buy sell",
            "detail_level": "datadiscriminator, levelofdetail",
        },
        actions={"move": "^deposits withdrawals", "interest": "^(broker|bond) interest", "cancel": "^(buy|sell) ca$"},
        mend_table=_one_level,
        mend_record=_mend,
    )
]
