"""Sentences, lists and sections."""
