"""What suggests changes to a draft: other engines, learned rewrites and an LLM."""
