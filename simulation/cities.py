"""Simulated cities of tagged photos, and what is known of the real Dresden."""

import csv
from dataclasses import dataclass, replace

import numpy as np

from poi_density_plugin.core.geodesy import GEOD, Frame
from poi_density_plugin.core.observations import Observations
from poi_density_plugin.core.tags.parsing import parse_tags, tag_key

WORDS = ["sky", "night", "travel", "street", "people", "art", "food", "sunset", "blue", "dog"]
KINDS = ["church", "museum", "tower", "square"]
CAMERAS = ["canon", "nikon", "iphone"]
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]

#: Model-labelled: words in a name, longitude, latitude, and the metres that count as right.
DRESDEN = [
    ("frauenkirche churchofourlady", 13.7416, 51.0519, 100),
    ("zwinger", 13.7339, 51.0531, 100),
    ("oper", 13.7351, 51.0545, 100),
    ("hofkirche kathedrale", 13.7375, 51.0536, 100),
    ("residenzschloss", 13.7370, 51.0527, 100),
    ("furstenzug", 13.7391, 51.0527, 100),
    ("bruhlsche", 13.7430, 51.0533, 250),
    ("kreuzkirche", 13.7394, 51.0487, 100),
    ("altmarkt", 13.7380, 51.0497, 100),
    ("reiter", 13.7413, 51.0582, 100),
    ("yenidze", 13.7269, 51.0589, 100),
    ("bahnhof hbf", 13.7320, 51.0403, 150),
    ("wunder bluewonder", 13.8108, 51.0536, 150),
    ("pillnitz", 13.8702, 51.0089, 200),
    ("grosergarten grossergarten", 13.7630, 51.0378, 500),
]


@dataclass
class Photos:
    longitude: np.ndarray
    latitude: np.ndarray
    user: np.ndarray
    tags: np.ndarray
    azimuth: np.ndarray

    def __getitem__(self, rows):
        return Photos(*(column[rows] for column in vars(self).values()))

    def __add__(self, other):
        return Photos(*map(np.concatenate, zip(vars(self).values(), vars(other).values())))

    def observations(self):
        plain = Observations.of(self.longitude, self.latitude, self.azimuth)
        user = np.unique(self.user, return_inverse=True)[1]
        return replace(plain, user=user, tags=parse_tags(self.tags))


def dresden(folder):
    with (folder / "flickr_dresden" / "photos.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    longitude, latitude, user, tags = (
        np.array([row[name] for row in rows], kind)
        for name, kind in dict(lng=float, lat=float, user_guid=str, hashtags=object).items()  # noqa: C408
    )
    return Photos(longitude, latitude, user, tags, np.full(len(rows), np.nan))


def city(seed, sights=12, people=200, size=1500.0, origin=(12.48, 41.89), name="rome", aimed=False):
    """Photos, and each sight as in `DRESDEN`, the most visited first.

    Half the photos of a sight carry its name, and some a second name or the word for its kind.
    A tenth have a wrong geotag. All carry chance words, a camera and a year, and most the city's
    name. One person adds 1,000 photos of a pet. If `aimed`, people stand 120 m south of a sight.
    """
    random = np.random.default_rng(seed)
    spots = []
    while len(spots) < sights:
        spot = random.normal(0, size * random.choice([0.3, 1]), 2)
        if all(np.hypot(*(spot - other)) > 180 for other in spots):
            spots.append(spot)
    names = ["".join(random.choice(SYLLABLES, 4)) for _ in range(2 * sights)]
    spread, rows = random.uniform(15, 60, sights), []

    def shoot(person, position, tags, target=None):
        tags = [*tags, *random.choice(WORDS, 2), CAMERAS[person % 3], str(2008 + person % 5)]
        tags += [name] * (person % 5 > 0) + ["Italia"] * (person % 2)
        azimuth = np.nan if target is None else np.degrees(np.arctan2(*(target - position)))
        rows.append((*position, person, ";".join(tags), azimuth + random.normal(0, 5)))

    for person in range(people):
        for sight in np.flatnonzero(random.random(sights) < 0.7 / np.arange(1, sights + 1) ** 0.6):
            choices = np.array([names[sight], names[sights + sight], KINDS[sight % 4]])
            for _ in range(random.geometric(0.5)):
                error = spread[sight] if random.random() < 0.9 else size
                position = spots[sight] + random.normal(0, error, 2) - (0, 120 * aimed)
                tags = choices[random.random(3) < (0.5, 0.12, 0.25)]
                shoot(person, position, tags, spots[sight] if aimed else None)
        for _ in range(random.geometric(0.3)):
            shoot(person, random.normal(0, size, 2), [])
    home = random.normal(0, size, 2)
    for _ in range(1000):
        shoot(people, home + random.normal(0, 10, 2), ["rex"])

    frame = Frame(*origin)
    east, north, user, tags, azimuth = map(np.array, zip(*rows))
    longitude, latitude = frame.unproject(east, north)
    photos = Photos((longitude + 180) % 360 - 180, latitude, user, tags.astype(object), azimuth)
    truth = [
        (f"{names[sight]} {names[sights + sight]}", *frame.unproject(*spot), 60)
        for sight, spot in enumerate(spots)
    ]
    return photos, truth


def distances(landmarks, sight):
    """Metres from a true sight to each landmark that bears its name."""
    words, longitude, latitude, _ = sight
    return [
        GEOD.inv(landmark.longitude, landmark.latitude, longitude, latitude)[2]
        for landmark in landmarks
        if any(word in tag_key(landmark.name) for word in words.split())
    ]


def is_found(landmarks, sight):
    """Whether a sight is there once, and in the right place."""
    found = distances(landmarks, sight)
    return len(found) == 1 and found[0] <= sight[3]
