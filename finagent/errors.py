"""Every error a user can meet. Each message names the cause and the next step, and never holds a key.

FinagentError
├── SettingsError       a setting is wrong or refused
├── InputError          an argument is impossible, ambiguous or past a limit
├── ModelError          the language model or the embedder failed
└── MarketError
    ├── UnknownSymbol   the source answered, and does not know the instrument
    ├── NoData          the instrument exists, but the source has nothing of this kind for it
    │   └── Unsupported the source never offers this kind of data
    └── ProviderDown    the source could not answer: outage, timeout, bad key or quota
"""


class FinagentError(Exception):
    """Base of the errors whose text can be shown to a user as it is."""


class SettingsError(FinagentError):
    pass


class InputError(FinagentError):
    pass


class ModelError(FinagentError):
    pass


class MarketError(FinagentError):
    pass


class UnknownSymbol(MarketError):
    pass


class NoData(MarketError):
    pass


class Unsupported(NoData):
    pass


class ProviderDown(MarketError):
    """`retry` says whether another try within seconds may work; `pause` is how long to leave the provider alone."""

    def __init__(self, message: str, *, retry: bool = False, pause: float = 60) -> None:
        super().__init__(message)
        self.retry = retry
        self.pause = pause
