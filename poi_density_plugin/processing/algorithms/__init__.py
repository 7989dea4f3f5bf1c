"""One file per algorithm. Each imports the core when it runs, so the plugin loads at once."""
