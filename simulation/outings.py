"""Real Flickr photos of Dresden, and the same without any event."""

import csv
from dataclasses import replace

import numpy as np

from poi_density_plugin.core.reading.table import ReadOptions, Table, read_table
from poi_density_plugin.core.stats import cell_codes
from simulation.city import DAY


def dresden(folder):
    with (folder / "flickr_dresden/photos.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    names = "lng", "lat", "post_create_date", "user_guid", "hashtags"
    longitude, latitude, time, user, tags = (np.array([r[n] for r in rows], object) for n in names)
    table = Table(longitude.astype(float), latitude.astype(float), time=time, user=user, tags=tags)
    return read_table(table, ReadOptions(needs_azimuth=False, needs_time=True)).observations


def shuffled_outings(observations, seed):
    """Each person's photos of one day stay together, and get the date of some other outing."""
    day = observations.time // DAY
    _, first, outing = np.unique(
        cell_codes(observations.user, day), return_index=True, return_inverse=True
    )
    return replace(
        observations, time=DAY * np.random.default_rng(seed).permutation(day[first])[outing]
    )
