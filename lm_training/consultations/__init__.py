"""Learns and judges what a release knows of speakers and notes."""
