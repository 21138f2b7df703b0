"""Reads the files that users bring: sheets, documents and archives."""
