"""The steps from transcript to report. `formatting.formatter` gives their order."""
