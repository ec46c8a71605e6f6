"""Finding the input at which a rising or falling function takes a value."""

from collections.abc import Callable

# Enough halvings to take any bracket used here down to a float's last digit.
_HALVINGS = 64


def bisect(function: Callable[[float], float], target: float, low: float, high: float) -> float | None:
    """Where `function` equals `target`, or None if that is not between `low` and `high`."""
    starts_below = function(low) < target
    if starts_below == (function(high) < target):
        return None
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if (function(middle) < target) == starts_below:
            low = middle
        else:
            high = middle
    return (low + high) / 2
