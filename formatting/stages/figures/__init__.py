"""Numbers, dates, times and amounts."""
