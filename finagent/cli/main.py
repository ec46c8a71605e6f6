"""The `finagent` command. It imports nothing heavy before it can hear Ctrl-C."""

import gc
import os
import signal
import sys

INTERRUPTED = 130


def run() -> None:
    """The installed command."""
    # Collecting while LangChain loads finds nothing, and takes a fifth of the start-up time.
    gc.set_threshold(1_000_000, 20, 50)
    status = main()
    # The work is done, so a further Ctrl-C has nothing to unwind.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if status == INTERRUPTED or _has_abandoned_work():
        # Python would wait for the model's reply to a turn that the user has stopped.
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()
    sys.exit(status)


def main(arguments: list[str] | None = None) -> int:
    try:
        from finagent.cli.commands import dispatch

        status = dispatch(sys.argv[1:] if arguments is None else arguments)
    except (KeyboardInterrupt, Exception) as error:
        if not _is_interruption(error):
            raise
        status = INTERRUPTED
    if status == INTERRUPTED:
        sys.stderr.write("Stopped.\n")
    return status


def _is_interruption(error: BaseException | None) -> bool:
    """A library that is interrupted while it loads may raise an error of its own instead."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def _has_abandoned_work() -> bool:
    from finagent.cli import output

    return output.has_abandoned_work()
