"""Photos from online collections: one module for each source, and what they share."""
