"""What the formatter learns from a clinic's reports."""
