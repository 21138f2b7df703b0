"""From counted n-grams to a KenLM file, in NumPy."""
