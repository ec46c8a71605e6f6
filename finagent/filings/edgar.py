"""EDGAR, the SEC's archive, under its rules of fair access: the user's contact, one rate limit, a stop when refused."""

import json
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, ClassVar

from finagent.errors import InputError, NoData, ProviderDown, SettingsError, Unsupported
from finagent.fetching.fetcher import FOREVER, Reply, TooLarge
from finagent.fetching.limits import DAY, HOUR, Limits
from finagent.fetching.web import Service, Web
from finagent.filings import contact, sample
from finagent.filings.filers import Filers, NotAFiler, as_cik, parse_filers
from finagent.filings.records import Filer, Filing, Submissions
from finagent.filings.submissions import Profile, parse_filings, parse_profile
from finagent.market.records import Listing
from finagent.market.resolving import tidy
from finagent.settings import Settings

TITLE = "SEC EDGAR"
TICKERS = "https://www.sec.gov/files/company_tickers.json"
# The SEC allows ten a second from one user, on all their machines together.
LIMITS = Limits(per_second=5)
MAX_MEGABYTES = 40
# The SEC blocks a client for ten minutes, and each further request prolongs that.
BLOCKED_FOR = 10 * 60
# A bank files thousands of notes a month, which fill dozens of pages.
MAX_OLDER_PAGES = 30


class Edgar:
    """Cheap to build and safe to share between threads. It raises only `FinagentError`s."""

    titles: ClassVar = {"sec": TITLE}

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sample = "sample" in settings.providers

    def is_ready(self) -> bool:
        """Whether the SEC may be asked: there is a contact, and this is no demo. In a chat, this may ask the user."""
        return not self.sample and contact.find_contact(self.settings) is not None

    def filer(self, what: str | Listing) -> Filer:
        """The company that a name, a symbol or `CIK 320193` stands for. Raises `NotAFiler` if the SEC has none."""
        if isinstance(what, Listing):
            return self._filers().of_listing(what)
        text = tidy(what)
        if (cik := as_cik(text)) is not None:
            profile: Profile = self._profile(cik).data
            return profile.filer
        return self._filers().find(text, self.settings.market.home)

    def submissions(
        self,
        filer: Filer,
        start: date | None = None,
        end: date | None = None,
        enough: Callable[[Sequence[Filing]], bool] = lambda filings: True,
    ) -> Submissions:
        """What was filed from `start` to `end`. Pages of older filings are read only until there is `enough`."""
        first, last = start or date.min, end or date.max
        reply = self._profile(filer.cik)
        profile: Profile = reply.data
        notes = list(reply.notes)
        found = {each.accession: each for each in profile.recent if first <= each.filed <= last}
        pages = [page for page in profile.older if page.first <= last and page.last >= first]
        for count, page in enumerate(pages):
            if enough(list(found.values())):
                break
            if count == MAX_OLDER_PAGES:
                notes.append(f"Filings up to {page.last} were not looked through. Give earlier dates to see them.")
                break
            try:
                older = self._older(page.name, filer.cik)
            except NoData:
                notes.append(f"{TITLE} did not send its list of filings from {page.first} to {page.last}.")
                continue
            found |= {each.accession: each for each in older if first <= each.filed <= last}
        return Submissions(
            filer=profile.filer.model_copy(update={"ticker": filer.ticker}),
            year_end_month=profile.year_end_month,
            filings=tuple(sorted(found.values(), key=lambda each: each.filed, reverse=True)),
            as_of=reply.fetched_at,
            notes=tuple(notes),
            **reply.provenance,
        )

    def facts(self, filer: Filer, parse: Callable[[bytes], Any] = json.loads) -> Reply:
        """Every figure that the company has tagged in a filing, in one request. Raises `NoData` if it tags none."""
        if self.sample:
            raise Unsupported("The sample market has its own statements, and no company facts.")
        try:
            return self._get(f"https://data.sec.gov/api/xbrl/companyfacts/CIK{filer.cik:010}.json", 6 * HOUR, parse)
        except NoData:
            raise NoData(f"{TITLE} has no tagged statements of {filer.label}.") from None

    def document(self, link: str, parse: Callable[[bytes], Any] = bytes) -> Reply:
        """A file of a filing. It never changes, so it is fetched once."""
        if self.sample:
            return sample.document(link, parse, self.settings)
        try:
            return self._get(link, FOREVER, parse)
        except NoData:
            raise NoData(f"{TITLE} did not send {link}. Try again later.") from None
        except TooLarge:
            raise InputError(
                f"{link} is over the limit of {MAX_MEGABYTES} MB for one filed document. Open it in a browser."
            ) from None

    def check(self) -> str:
        """The state of the source, for `finagent doctor`."""
        if self.sample:
            return "made-up filings; needs no network"
        if not self.is_ready():
            return f"not in use, as it needs your name and email. {contact.HOW_TO_SET}"
        reply = self._get(TICKERS, 0, parse_filers)
        if reply.provenance["stale"]:
            raise ProviderDown(reply.notes[0])
        return f"{len(reply.data):,} tickers"

    def _filers(self) -> Filers:
        if self.sample:
            return sample.filers()
        filers: Filers = self._get(TICKERS, DAY, parse_filers).data
        return filers

    def _profile(self, cik: int) -> Reply:
        if self.sample:
            return sample.profile(cik, self.settings)
        try:
            return self._get(f"https://data.sec.gov/submissions/CIK{cik:010}.json", HOUR / 4, parse_profile)
        except NoData:
            raise NotAFiler(f"{TITLE} has no list of filings for CIK {cik}. Check the company, or try later.") from None

    def _older(self, name: str, cik: int) -> list[Filing]:
        url = f"https://data.sec.gov/submissions/{name}"
        filings: list[Filing] = self._get(url, DAY, lambda body: parse_filings(json.loads(body), cik)).data
        return filings

    def _get(self, url: str, lifetime: float, parse: Callable[[bytes], Any]) -> Reply:
        user = contact.find_contact(self.settings)
        if user is None:
            raise SettingsError(contact.MISSING)
        service = Service(
            name="sec",
            title=TITLE,
            limits=LIMITS,
            headers={"User-Agent": user},
            max_bytes=MAX_MEGABYTES * 1_000_000,
            refusal=_refusal,
            missing_for=HOUR / 12,
        )
        return Web(service, self.settings).get(url, lifetime, parse)


def _refusal(status: int, body: bytes) -> ProviderDown | None:
    """Either refusal may come as 403 or as 429. Only the page's title tells them apart."""
    if status not in (403, 429):
        return None
    if b"Undeclared Automated Tool" in body:
        return ProviderDown(f"The SEC did not accept your name and email. {contact.HOW_TO_SET}", pause=BLOCKED_FOR)
    return ProviderDown(
        "The SEC is refusing requests from this address, as it does after too many. finagent sends none for "
        "10 minutes, since more would prolong the block. Try again then.",
        pause=BLOCKED_FOR,
    )
