"""What one row of the table of measures says."""

from dataclasses import dataclass
from typing import Literal

StatementName = Literal["income_statement", "balance_sheet", "cash_flow"]
Unit = Literal["money", "per share", "count", "percent", "multiple", "days"]
Kind = Literal["flow", "average", "balance", "market", "ratio"]


@dataclass(frozen=True)
class Measure:
    key: str
    label: str
    aliases: str = ""
    """Its other names, separated by commas. Each means this measure and no other."""
    formula: str = ""
    """Over other measures; see `Formula`. A line's formula serves only where the source does not give the line."""
    unit: Unit = "money"
    kind: Kind = "ratio"
    """A flow adds up over a period, an average does not, and a balance or a market figure holds on one day."""
    statement: StatementName | None = None
    """Set for a line, which is a measure that sources report."""
    printed: str = ""
    """What filings call the line, separated by semicolons, where that is not its label."""
    outflow: bool = False
    """An amount spent. The measure is positive, and the cash flow statement shows it negative."""
    for_banks: bool = True
    """False if it has no meaning for a bank or an insurer, whose debt and cash are its stock in trade."""
    positive: bool = False
    """True if it has no meaning at zero or below. No formula has one over a divisor of zero or below."""
    of: str | None = None
    """For a growth rate, the key of what grows."""

    @property
    def is_money(self) -> bool:
        return self.unit in ("money", "per share")
