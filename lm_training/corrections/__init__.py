"""Learns a release's stages of correction, and tries each on drafts that are new to it."""
