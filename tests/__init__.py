"""Tests of POI Density."""
