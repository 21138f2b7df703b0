"""What the author says to the typist: commands, corrections, spellings and requests."""
