"""Finding every subject in ungrouped observations, and those that draw attention for a while."""
