"""Photo records as layers."""
