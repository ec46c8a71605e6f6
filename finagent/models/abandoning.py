"""Whether anyone still waits for the turn."""

import threading
from contextvars import ContextVar

# Set by a front end that has stopped waiting for the turn. The default is never set.
abandoned: ContextVar[threading.Event] = ContextVar("abandoned", default=threading.Event())  # noqa: B039
