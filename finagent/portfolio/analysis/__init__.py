"""What the holdings have returned, what they are exposed to, and what they pay."""
