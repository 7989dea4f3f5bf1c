"""Simulated layers built apart from the plugin's own simulator. Positions are complex metres."""

from dataclasses import replace

import numpy as np

from poi_density_plugin.core.evaluate.observers import scatter, turns
from poi_density_plugin.core.geodesy import Frame, wrap_degrees
from poi_density_plugin.core.observations import Observations
from simulation.city import f1_score

HOME = Frame(13.74, 51.05)
NOISES = ("uniform", "crowds", "crowds with bursts", "two-way streets", "one-way streets")


def observed(position, heading, frame=HOME, **columns):
    longitude, latitude = frame.unproject(position.real, position.imag)
    north = frame.project_bearings(longitude, latitude, 0.0)[2]
    seen = Observations.of(wrap_degrees(longitude), latitude, np.degrees(heading - north))
    return replace(seen, **columns)


def joined(*layers):
    """One layer of several, which share no photographer."""
    columns = ("longitude", "latitude", "azimuth")
    seen = Observations.of(*(np.concatenate([getattr(x, c) for x in layers]) for c in columns))
    user = np.concatenate([x.user + index * len(seen) for index, x in enumerate(layers)])
    time = None if layers[0].time is None else np.concatenate([x.time for x in layers])
    return replace(seen, user=user, time=time)


def degrees(position, frame=HOME):
    position = np.asarray(position, complex)
    return np.column_stack(frame.unproject(position.real, position.imag))


def estimates(located):
    return np.reshape([(p.longitude, p.latitude) for p in located.locations], (-1, 2))


def f1(discovery, truth, tolerance):
    return f1_score(estimates(discovery.subjects()), truth, tolerance)[0]


def toward(offset):
    return np.arctan2(offset.real, offset.imag)


def anywhere(rng, count, side):
    return side * (rng.random(count) + 1j * rng.random(count) - 0.5 - 0.5j)


def spaced(rng, count, side, gap=150):
    places = []
    while len(places) < count:
        place = anywhere(rng, 1, side)[0]
        if all(abs(place - other) >= gap for other in places):
            places.append(place)
    return np.array(places)


def ringed(rng, centres, counts, near=50, far=300, noise=15, stray=0.6, gps=8, frame=HOME):
    """Cameras all round, aimed at the centre with normal errors in degrees, or anywhere."""
    target = np.repeat(np.asarray(centres, complex), counts)
    count = len(target)
    position = target + rng.uniform(near, far, count) * np.exp(1j * turns(rng, count))
    heading = toward(target - position) + np.radians(noise) * rng.normal(size=count)
    heading = np.where(rng.random(count) < stray, turns(rng, count), heading)
    return observed(position + gps * scatter(rng, count), heading, frame)


def at_viewpoints(rng, centres, counts):
    """Half the cameras at a few viewpoints, aimed at parts of the subject with heavy tails."""
    positions, headings = [], []
    for centre, count in zip(centres, counts):
        radius, spots = rng.uniform(8, 35), rng.integers(2, 6)
        sides = np.exp(1j * rng.vonmises(turns(rng, 1), 0.5, spots))
        crowds = rng.choice((radius + rng.lognormal(4.5, 0.5, spots)) * sides, count)
        others = (radius + rng.lognormal(4.5, 0.7, count)) * np.exp(1j * turns(rng, count))
        position = np.where(rng.random(count) < 0.5, crowds + 15 * scatter(rng, count), others)
        part = radius * np.sqrt(rng.random(count)) * np.exp(1j * turns(rng, count))
        heading = toward(part - position) + 0.2 * rng.standard_t(4, count)
        headings.append(np.where(rng.random(count) < 0.63, turns(rng, count), heading))
        drift = 6 * scatter(rng, count) * np.sqrt(3 / rng.chisquare(3, count))
        positions.append(centre + position + drift)
    return observed(np.concatenate(positions), np.concatenate(headings))


def city(build, seed, subjects=60, photos=20_000):
    """A layer with fame by Zipf's law and a further fifth aimed at nothing, and its truth."""
    rng, side = np.random.default_rng(seed), 550 * subjects**0.5
    centres, fame = spaced(rng, subjects, side), 1 / np.arange(1, subjects + 1)
    aimed = build(rng, centres, np.ceil(photos * fame / fame.sum()).astype(int))
    aimless = observed(anywhere(rng, photos // 5, side), turns(rng, photos // 5))
    return joined(aimed, aimless), degrees(centres)


def noise(kind, seed, count=10_000):
    """One of `NOISES`: a layer in which nobody aims at anything."""
    rng, side = np.random.default_rng(seed), 30 * count**0.5
    position, heading = anywhere(rng, count, side), turns(rng, count)
    if "crowds" in kind:
        crowd = np.minimum(rng.zipf(1.4, count), 40) - 1
        position = position[crowd] + rng.uniform(5, 60, 40)[crowd] * scatter(rng, count)
    if "bursts" in kind:
        first = np.repeat(np.arange(count), np.minimum(rng.zipf(2, count), 40))[:count]
        position = position[first] + 2 * scatter(rng, count)
        heading = heading[first] + rng.normal(0, 0.07, count)
    if "streets" in kind:
        street, is_eastward = np.round(position.imag / 200), rng.random(count) < 0.5
        position = (position.real + 200j * street) * np.where(is_eastward, 1, 1j)
        position += 4 * scatter(rng, count)
        back = street % 2 if "one-way" in kind else rng.integers(0, 2, count)
        along = np.pi * (is_eastward / 2 + back) + rng.normal(0, 0.15, count)
        heading = np.where(rng.random(count) < 0.8, along, heading)
    return observed(position, heading)


def traffic_lights(folder):
    """The real survey, and its truth."""
    rows = np.genfromtxt(folder / "traffic_lights/observations.csv", delimiter=",", names=True)
    seen = Observations.of(rows["lon"], rows["lat"], rows["bearing"])
    truth = np.loadtxt(folder / "traffic_lights/truth.csv", delimiter=",", skiprows=1)
    return replace(seen, distance=rows["depth"]), truth
