"""Simulated photos of made-up landmarks, with known homographies, silhouettes and passers-by.

`write_photos(folder, landmark_seed, count)` is the short way to a group of matching JPEG files.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

#: The side, in pixels, of the square drawing of a facade.
SIDE = 800
#: Where every facade meets the ground.
GROUND = 700
#: Passers-by wear this colour (blue, green, red), which nothing else in a scene has.
MAGENTA = (220, 30, 230)


@dataclass(frozen=True)
class Landmark:
    """A flat facade, and where it is opaque (0 or 255)."""

    image: np.ndarray
    mask: np.ndarray


@dataclass(frozen=True)
class Photo:
    """A picture, the homography from the facade to it, and what its pixels show."""

    image: np.ndarray
    homography: np.ndarray
    building: np.ndarray
    people: np.ndarray


def clouds(random, shape, cells):
    """Smooth noise of about unit spread, with `cells` bumps across."""
    coarse = random.normal(size=(cells, cells)).astype(np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)[..., None]


def landmark(seed):
    """A hall with towers, domes or spires, and ornament that no other seed has."""
    random = np.random.default_rng([1, seed])
    mask = np.zeros((SIDE, SIDE), np.uint8)
    eaves = int(random.integers(380, 480))
    cv2.rectangle(mask, (110, eaves), (690, GROUND), 255, -1)
    for centre in [(400,), (190, 610), (180, 400, 620), (220,)][seed % 4]:
        half, top = int(random.integers(50, 80)), int(random.integers(190, 300))
        cv2.rectangle(mask, (centre - half, top), (centre + half, GROUND), 255, -1)
        if random.random() < 0.5:
            cv2.circle(mask, (centre, top), half, 255, -1)
        else:
            spire = [(centre - half, top), (centre + half, top), (centre, top - 120)]
            cv2.fillConvexPoly(mask, np.array(spire), 255)
    stone = np.array([(140, 175, 200), (95, 125, 185), (165, 185, 190)][seed % 3], float)
    image = np.full((SIDE, SIDE, 3), stone, np.float32)
    for _ in range(900):
        corner = random.integers(60, SIDE - 60, 2)
        shape = corner + random.integers(-16, 17, (int(random.integers(3, 6)), 2))
        colour = stone * random.uniform(0.45, 1.2)
        cv2.fillConvexPoly(image, cv2.convexHull(shape.astype(np.int32)), colour.tolist())
    for y in range(230, GROUND - 60, 105):
        for x in range(135, 660, 72):
            width, height = int(random.integers(9, 16)), int(random.integers(25, 55))
            if mask[y - 25 : y + height, x - 22 : x + 22].all():
                cv2.rectangle(image, (x - width, y), (x + width, y + height), (55, 48, 45), -1)
                cv2.circle(image, (x, y), width, (55, 48, 45), -1)
    image += 5 * clouds(random, mask.shape, 160)
    return Landmark(cv2.GaussianBlur(image, (0, 0), 0.8).clip(0, 255).astype(np.uint8), mask)


def photograph(subject, seed, width=480, people=4, zoom=None):
    """`subject` from a random place, in random weather, with `people` in front of it."""
    random = np.random.default_rng([2, seed])
    shape = (width * 3 // 4, width)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
    half = shape[0] / 2 * (zoom or random.uniform(0.75, 1.05))
    centre = np.array(shape[::-1]) * (0.5 + random.uniform(-1, 1, 2) * (0.1, 0.03))
    corners = centre + half * (square + random.uniform(-0.09, 0.09, (4, 2)))
    homography = cv2.getPerspectiveTransform(
        np.float32((square + 1) * SIDE / 2), np.float32(corners)
    )

    sky = np.array([(225, 170, 110), (235, 205, 175), (215, 212, 210)][random.integers(3)])
    cover = (0.3 + 0.3 * clouds(random, shape, 7)).clip(0, 1)
    image = sky + (245 - sky) * cover
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(shape[0]))).astype(np.float32)
    ground = cv2.perspectiveTransform(pixels, np.linalg.inv(homography))[..., 1] > GROUND
    image[ground] = (115 + 7 * clouds(random, shape, 60))[ground]
    # Blurring first stands in for the camera's pixels, which average what falls on them.
    facade = cv2.GaussianBlur(subject.image, (0, 0), 0.2 * SIDE / half)
    alpha = cv2.warpPerspective(subject.mask, homography, shape[::-1])[..., None] / 255
    image += alpha * (cv2.warpPerspective(facade, homography, shape[::-1]) - image)

    crowd = np.zeros(shape, np.uint8)
    for _ in range(people):
        feet = np.float32([[(random.uniform(60, 740), random.uniform(GROUND, SIDE))]])
        x, y = cv2.perspectiveTransform(feet, homography)[0, 0].astype(int).tolist()
        tall = int(half * random.uniform(0.3, 0.55))
        cv2.ellipse(crowd, (x, y - tall * 2 // 5), (tall // 7, tall * 2 // 5), 0, 0, 360, 1, -1)
        cv2.circle(crowd, (x, y - tall * 7 // 8), tall // 10, 1, -1)
    image[crowd > 0] = MAGENTA
    image *= random.uniform(0.7, 1.1) * random.uniform(0.95, 1.05, 3)
    image += 1.5 * random.standard_normal((*shape, 1), np.float32)
    return Photo(image.clip(0, 255).astype(np.uint8), homography, alpha[..., 0] > 0.5, crowd > 0)


def jpeg(image):
    """The bytes of a JPEG file of `image`."""
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def write_photos(folder, landmark_seed, count, width=480, people=4):
    """Write `count` photos of one landmark into `folder`, and return their paths as text."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    subject = landmark(landmark_seed)
    paths = [Path(folder, f"landmark{landmark_seed}_{number}.jpg") for number in range(count)]
    for number, path in enumerate(paths):
        photo = photograph(subject, 1000 * landmark_seed + number, width, people)
        path.write_bytes(jpeg(photo.image))
    return [str(path) for path in paths]


def is_magenta(image):
    """The pixels that show a passer-by, or half of one."""
    blue, green, red = np.moveaxis(image[..., :3].astype(int), -1, 0)
    return np.minimum(blue, red) - green > 50


def overlap(one, other):
    """The intersection over union of two masks, each cropped and scaled to the same width."""
    shapes = []
    for mask in (one, other):
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        crop = mask[top : top + height, left : left + width].astype(np.uint8)
        crop = cv2.resize(crop, (300, round(300 * height / width)))[:900]
        shapes.append(np.pad(crop, ((0, 900 - len(crop)), (0, 0))) > 0)
    return (shapes[0] & shapes[1]).sum() / (shapes[0] | shapes[1]).sum()
