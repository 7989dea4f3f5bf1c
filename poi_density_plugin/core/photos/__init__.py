"""Photos as observations: what their files and their online records say."""
