"""The configured providers as one source: each in turn, then the last cached value, then one plain error."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module

from finagent.errors import MarketError, NoData, ProviderDown, UnknownSymbol, Unsupported
from finagent.fetching.cache import Cache
from finagent.fetching.fetcher import Fetcher, Mode
from finagent.fetching.outages import reading_reply, stale_note
from finagent.fetching.records import R, noted
from finagent.market.checks import checked
from finagent.market.providers.base import Provider
from finagent.settings import Settings

CLASSES = {"serpapi": "SerpApi", "yahoo": "Yahoo", "sample": "Sample"}


class Failover:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cache = Cache(settings.cache_folder, int(settings.market.cache_mb * 1_000_000))
        self._built: dict[tuple[str, Mode], Provider] = {}

    @property
    def providers(self) -> list[Provider]:
        """The live providers, in the configured order."""
        mode: Mode = "fresh" if self._settings.market.fresh else "normal"
        return [self._kept(name, mode) for name in dict.fromkeys(self._settings.providers)]

    @property
    def unmetered_first(self) -> list[Provider]:
        return sorted(self.providers, key=lambda provider: provider.metered)

    def ask(self, call: Callable[[Provider], R], among: Sequence[Provider] | None = None) -> R:
        """The first answer from `among`, by default all providers. After an outage it may be a stale one."""
        try:
            return self.ask_live(call, among)
        except ProviderDown as outage:
            if stale := self.fall_back(call, outage):
                return stale
            if self._settings.market.fresh:
                raise
            raise ProviderDown(f"{outage} Nothing is cached for it.", retry=outage.retry, pause=outage.pause) from None

    def ask_live(self, call: Callable[[Provider], R], among: Sequence[Provider] | None = None) -> R:
        failures: list[tuple[Provider, MarketError]] = []
        for provider in self.providers if among is None else among:
            try:
                record = _guarded(call, provider)
            except MarketError as error:
                failures.append((provider, error))
            else:
                return noted(record, *takeover_notes([error for _, error in failures], provider))
        raise _explain(failures)

    def fall_back(self, call: Callable[[Provider], R], outage: ProviderDown) -> R | None:
        """The last cached answer, whose last note gives its age and the cause. None when fresh data was asked for."""
        if self._settings.market.fresh or (last := self.last_known(call)) is None:
            return None
        return noted(last, stale_note(last.fetched_at, outage))

    def last_known(self, call: Callable[[Provider], R]) -> R | None:
        """The newest cached answer of any provider, at any age. Sends no request."""
        found = []
        for provider in self.providers:
            with suppress(MarketError):
                found.append(_guarded(call, self._kept(provider.name, "stale")))
        return max(found, key=lambda record: record.fetched_at, default=None)

    def build(self, name: str, mode: Mode) -> Provider:
        settings = self._settings
        scope = ""
        if name == "serpapi":
            key = settings.serpapi_api_key.get_secret_value() if settings.serpapi_api_key else ""
            scope = hashlib.sha256(f"{settings.market.serpapi_url} {key}".encode()).hexdigest()[:12]
        provider: type[Provider] = getattr(import_module(f"finagent.market.providers.{name}"), CLASSES[name])
        return provider(settings, Fetcher(name, self._cache, scope=scope, mode=mode, retries=settings.market.retries))

    def _kept(self, name: str, mode: Mode) -> Provider:
        return self._built.get((name, mode)) or self._built.setdefault((name, mode), self.build(name, mode))


def takeover_notes(errors: Sequence[Exception], successor: Provider) -> list[str]:
    """A passing outage needs no word once another provider has answered. A bad key or a spent quota does."""
    lasting = [error for error in errors if isinstance(error, ProviderDown) and _lasts(error)]
    return [f"{successor.title} answered instead. {error}" for error in lasting]


def most_telling(errors: Sequence[MarketError]) -> MarketError:
    """An outage comes first, since the provider that is down might have had the answer."""

    def weight(error: MarketError) -> tuple[int, float]:
        if isinstance(error, ProviderDown):
            return 3, error.pause if _lasts(error) else 0
        return (0 if isinstance(error, Unsupported) else 1 if isinstance(error, UnknownSymbol) else 2), 0

    return max(errors, key=weight)


def _lasts(error: ProviderDown) -> bool:
    return not error.retry and error.pause >= 300


def _guarded(call: Callable[[Provider], R], provider: Provider) -> R:
    with reading_reply(provider.title):
        return checked(call(provider))


def _explain(failures: Sequence[tuple[Provider, MarketError]]) -> MarketError:
    if not failures:
        return NoData("No provider can be asked for this.")
    cause = most_telling([error for _, error in failures])
    only_serpapi = all(provider.name == "serpapi" for provider, _ in failures)
    if isinstance(cause, Unsupported) and only_serpapi and "yahoo" not in str(cause).lower():
        return Unsupported(f'{cause} Add "yahoo" to the market.providers setting.')
    if not isinstance(cause, ProviderDown):
        return cause
    others = [
        f"{provider.title} {'could not answer either' if isinstance(error, ProviderDown) else 'had nothing for it'}."
        for provider, error in failures
        if error is not cause and not isinstance(error, Unsupported)
    ]
    return ProviderDown(" ".join([str(cause), *others]), retry=cause.retry, pause=cause.pause)
