"""Simulated layers whose subjects are hard to tell apart. Each comes with its truth in degrees."""

from dataclasses import replace

import numpy as np
import shapely

from poi_density_plugin.core.evaluate.simulate import simulate
from simulation.bearing_layers import (
    HOME,
    anywhere,
    degrees,
    observed,
    scatter,
    spaced,
    toward,
    turns,
)

TOWERS = np.array([-1000 - 800j, 1000 - 800j, 1100 + 900j, -900 + 1000j])


def old_town(seed, buildings=22):
    """Buildings 70 m apart or more, with 60 to 300 photos each by the default tourists."""
    rng = np.random.default_rng(seed)
    centres = spaced(rng, buildings, 190 * buildings**0.5, 70)
    circles = shapely.buffer(
        shapely.points(centres.real, centres.imag), rng.uniform(10, 32, buildings)
    )
    counts = np.geomspace(300, 60, buildings).astype(int)
    seen = simulate(HOME.unproject_geometry(circles), counts, seed=seed).observations
    return seen, degrees(centres)


def facades(seed, gps=15):
    """Sixteen fronts 400 m apart, each with a tight crowd at 25 or 100 m, half of it stray.

    `gps` is the positions' error in metres. It makes the near crowds' bearings look parallel.
    """
    rng, centres = np.random.default_rng(seed), 400 * (np.arange(16) % 4 + np.arange(16) // 4 * 1j)
    own = np.repeat(np.arange(16), 60)
    side = 1j * turns(rng, 16)[own] + 0.25 * scatter(rng, len(own))
    offset = np.where(own % 2, 100, 25) * np.exp(side)
    is_stray, anyhow = rng.random(len(own)) < 0.5, turns(rng, len(own))
    heading = np.where(is_stray, anyhow, toward(-offset) + rng.normal(0, 0.25, len(own)))
    return observed(centres[own] + offset + gps * scatter(rng, len(own)), heading), degrees(centres)


def archive(seed, monuments=100, photos=4000):
    """A picture archive by a few photographers: monuments with 5 to 20 good photos each, three
    hills kilometres away, views along streets, panoramas from lookouts, and photos of anything.

    The truth is the monuments, and then the hills.
    """
    rng, side = np.random.default_rng(seed), 250 * monuments**0.5
    centres = spaced(rng, monuments, side, 90)
    hills = rng.uniform(3000, 6000, 3) * np.exp(1j * (turns(rng, 1) + np.arange(3) * 2))
    own = np.repeat(np.arange(monuments), np.geomspace(5, 20, monuments).round().astype(int))
    front, fan = turns(rng, monuments)[own], rng.uniform(0.3, 1.2, monuments)[own]
    reach = rng.lognormal(4.1, 0.4, monuments)[own] * rng.lognormal(0, 0.45, len(own))
    near = centres[own] + reach * np.exp(1j * (front + fan * rng.normal(size=len(own))))
    aims = centres[own] + 0.07 * reach * scatter(rng, len(own))

    rest = (photos - len(own)) // 10
    far = anywhere(rng, rest, 1.5 * side)
    street, is_eastward = anywhere(rng, 3 * rest, side), rng.random(3 * rest) < 0.5
    street = (street.real + 250j * np.round(street.imag / 250)) * np.where(is_eastward, 1, 1j)
    lookouts = rng.choice(anywhere(rng, 12, 1.5 * side), rest)
    idle = np.append(
        anywhere(rng, 4 * rest, side), rng.choice(centres, rest) + 60 * scatter(rng, rest)
    )
    position = np.concatenate([near, far, street + 4 * scatter(rng, 3 * rest), lookouts, idle])
    heading = np.concatenate(
        [
            toward(aims - near),
            toward(rng.choice(hills, rest) - far) + rng.normal(0, 0.1, rest),
            np.pi * (is_eastward / 2 + rng.integers(0, 2, 3 * rest)),
            turns(rng, 6 * rest),
        ]
    )
    heading += np.radians(4) * rng.standard_t(4, len(heading))
    # One picture in ten is in the archive twice.
    rows = np.append(np.arange(len(heading)), rng.choice(len(heading), len(heading) // 10))[:photos]
    user = np.minimum(rng.zipf(1.7, len(heading)), 40) - 1
    seen = observed(position[rows], heading[rows], user=user[rows])
    return seen, degrees(np.append(centres, hills))


def listening_posts(seed, sources, towers=TOWERS, repeats=30, noise=2, stray=0.0, timed=False):
    """Fixed towers that all take a bearing whenever one of the sources calls."""
    rng, sources = np.random.default_rng(seed), np.asarray(sources, complex)
    calls = rng.permutation(np.repeat(sources, repeats))
    position, target = np.tile(towers, len(calls)), np.repeat(calls, len(towers))
    heading = toward(target - position) + np.radians(noise) * rng.normal(size=len(target))
    heading = np.where(rng.random(len(target)) < stray, turns(rng, len(target)), heading)
    seen = observed(position, heading)
    if timed:
        time = 1.7e9 + np.repeat(np.cumsum(rng.uniform(300, 900, len(calls))), len(towers))
        seen = replace(seen, time=time + rng.uniform(0, 20, len(time)))
    return seen, degrees(sources)


def street_survey(seed, signs=60):
    """Signs detected in panoramas 10 m apart along a road, with rough ranges and some mistakes."""
    rng, length = np.random.default_rng(seed), 25 * signs
    places = rng.uniform(0, length, signs) + 1j * rng.choice([-1, 1], signs) * rng.uniform(
        3, 8, signs
    )
    cameras = np.arange(0, length, 10.0) + 0j
    offset = places - cameras[:, None]
    camera, sign = np.nonzero((abs(offset) < 20) & (rng.random(offset.shape) < 0.75))
    wrong = len(sign) // 8
    offset = offset[camera, sign] + 0.5 * scatter(rng, len(sign))
    offset = np.append(offset, rng.uniform(4, 20, wrong) * np.exp(1j * turns(rng, wrong)))
    seen = observed(
        np.append(cameras[camera], rng.choice(cameras, wrong)),
        toward(offset) + np.radians(2) * rng.normal(size=len(offset)),
        distance=abs(offset) * rng.lognormal(0, 0.25, len(offset)),
    )
    return seen, degrees(places)
