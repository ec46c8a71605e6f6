"""Tools for prices, now and in the past."""
