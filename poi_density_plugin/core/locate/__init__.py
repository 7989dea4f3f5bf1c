"""Locating one subject per group of observations. Start at `run.locate`."""
