"""The watchlist, its alerts, and the briefing on it and on the holdings. None of it needs a model."""
