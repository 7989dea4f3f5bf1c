"""The front door for Python: data frames in, and results with tables out."""
