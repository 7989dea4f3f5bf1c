"""Finding the subjects of ungrouped bearings, as the components of a mixture."""
