"""Judging methods where the truth is known: simulation, comparison and tuning."""
