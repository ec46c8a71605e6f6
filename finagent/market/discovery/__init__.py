"""Finding things in the market: screens of stocks, the performance of sectors, and calendars."""
