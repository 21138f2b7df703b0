"""How each word is written."""
