"""How outputs look. A style is a function that sets up one layer."""
