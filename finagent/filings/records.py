"""Who files with the SEC, and what they have filed."""

from datetime import date

from finagent.fetching.records import Record, Value

ARCHIVE = "https://www.sec.gov/Archives/edgar/data"


class Filer(Value):
    cik: int
    """The SEC's number for the company. Its share classes have one between them."""
    name: str
    ticker: str | None = None

    @property
    def label(self) -> str:
        return f"{self.name} ({self.ticker or f'CIK {self.cik}'})"


class Filing(Value):
    form: str
    filed: date
    period: date | None = None
    """The end of a report's period, or the day of an event or a trade."""
    items: tuple[str, ...] = ()
    """What an 8-K reports. 2.02 is the results of a quarter."""
    accession: str
    link: str
    """Of the main document, or else of the page that lists the filing's documents."""


class Submissions(Record):
    filer: Filer
    year_end_month: int
    """The month in which the fiscal year ends, or within a week of whose end it does."""
    filings: tuple[Filing, ...]
    """Newest first."""


class Passage(Value):
    form: str
    filed: date
    period: date | None
    """The end of the period that a 10-K or a 10-Q covers."""
    accession: str
    exhibit: str | None
    section: str | None
    heading: str | None
    page: str | None
    """As it is printed."""
    link: str
    score: float
    weak: bool
    text: str


class Passages(Record):
    filer: Filer
    searched: tuple[str, ...]
    """The form and the date of each filing."""
    passages: tuple[Passage, ...]
    """Best first."""


def folder_link(cik: int, accession: str) -> str:
    # An accession number starts with the number of whoever sent the filing, often an agent, so it cannot give `cik`.
    return f"{ARCHIVE}/{cik}/{accession.replace('-', '')}"


def index_link(cik: int, accession: str) -> str:
    """The page that lists a filing's documents: the link to cite when only its accession number is known."""
    return f"{folder_link(cik, accession)}/{accession}-index.htm"
