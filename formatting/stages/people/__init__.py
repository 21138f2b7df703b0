"""Who the report is about and who dictated it."""
