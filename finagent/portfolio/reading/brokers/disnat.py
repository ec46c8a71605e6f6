"""Desjardins' Disnat: the history, in French."""

from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Record, Records

_CURRENCIES = {"CAN": "CAD", "US": "USD"}


def _mend(record: Record, records: Records) -> None:
    for name in ("currency", "price_currency"):
        record.text[name] = _CURRENCIES.get(record[name].upper(), record[name])
    ticker, _, market = record["symbol"].upper().rpartition("-")
    if market in ("C", "U"):
        record.text |= {"symbol": ticker, "exchange": "TSE" if market == "C" else ""}
    record.text["date"] = record["date"] or record["settled"]


LAYOUTS = [
    QuirkyLayout(
        "Disnat",
        ["date de transaction, date de reglement, classe d actif, devise du compte"],
        dates="dmy",
        decimal=",",
        kind="security",
        market_priced_transfers=True,
        columns={"settled": "date de reglement", "amount": "montant de l operation", "fees": "commission payee"},
        actions={
            "tax": "^(taxe|retenue)",
            "deposit": "^(cotisation|subvention|incitatif|depot)",
            "withdrawal": "^(resiliation|retrait)",
            "move": "^transfert",
        },
        mend_record=_mend,
    )
]
