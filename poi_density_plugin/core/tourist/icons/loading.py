"""Reading a photo upright, at a working size, without the bars that pad it."""

from __future__ import annotations

import io
import struct
from pathlib import Path

import numpy as np

from ...photos.headers.formats import RAW_EXTENSIONS
from ...photos.headers.heif import BRANDS
from ...photos.headers.jpeg import END_MARKER, START_OF_FRAME, START_OF_SCAN, is_cut_short
from ...photos.headers.source import UnusablePhoto
from .imaging import Image, fit, opencv

#: Above a 200-megapixel phone's output; a file past either would take gigabytes to decode.
MAX_PIXELS = 250_000_000
MAX_BYTES = 500_000_000
#: Pixels on the shorter side, below which there is nothing to draw.
MIN_SIDE = 32
#: A panorama longer than this, for its height, would be only a few rows at the working size.
MAX_ASPECT = 12
#: Grey levels by which compression makes a flat colour vary.
FLAT_TOLERANCE = 12


def load(path: str, side: int) -> Image:
    """The photo at `path`, turned as its EXIF orientation says, with `side` pixels its longest."""
    image = _decode(_read(path), side)
    if image is None and path.lower().endswith(RAW_EXTENSIONS):
        raise UnusablePhoto("a raw file, which OpenCV cannot decode: export it as a JPEG")
    if image is None:
        raise UnusablePhoto("damaged, or not an image")
    image = _without_bars(_without_bars(image).swapaxes(0, 1)).swapaxes(0, 1)
    if min(image.shape[:2]) < MIN_SIDE:
        raise UnusablePhoto(f"under {MIN_SIDE} pixels on a side")
    if (image.max(axis=0).max(axis=0) - image.min(axis=0).min(axis=0)).max() <= FLAT_TOLERANCE:
        raise UnusablePhoto("blank image")
    if max(image.shape[:2]) > MAX_ASPECT * min(image.shape[:2]):
        raise UnusablePhoto(f"a strip over {MAX_ASPECT} times as long as it is wide")
    return fit(np.ascontiguousarray(image), side)


def _read(path: str) -> bytes:
    if not path:
        raise UnusablePhoto("no path")
    if path.lower().startswith(("http://", "https://")):
        raise UnusablePhoto("a web address, not a file: download the photo first")
    try:
        if not Path(path).is_file():
            raise UnusablePhoto("file not found")
        if Path(path).stat().st_size > MAX_BYTES:
            raise UnusablePhoto(f"file over {MAX_BYTES // 10**6} MB")
        return Path(path).read_bytes()
    except OSError as error:
        raise UnusablePhoto(f"file cannot be read ({error.strerror})") from error


def _decode(content: bytes, side: int) -> Image | None:
    cv2 = opencv()
    mode, size, has_end = cv2.IMREAD_COLOR, (0, 0), True
    if content.startswith(b"\xff\xd8"):
        size, has_end = _jpeg_size(content)
        # A JPEG decodes straight to a half, a quarter or an eighth of its size.
        for factor in (2, 4, 8):
            if max(size) >= factor * side and min(size) >= factor * MIN_SIDE:
                mode = getattr(cv2, f"IMREAD_REDUCED_COLOR_{factor}")
    elif content.startswith(b"\x89PNG") and len(content) >= 24:
        size = struct.unpack_from(">II", content, 16)
    if size[0] * size[1] > MAX_PIXELS:
        raise UnusablePhoto(f"over {MAX_PIXELS // 10**6} megapixels")

    def decoded(data: bytes) -> Image | None:
        try:
            return cv2.imdecode(np.frombuffer(data, np.uint8), mode)
        except cv2.error:
            return None

    # Some OpenCV versions fill a truncated picture with rubbish.
    if not has_end and is_cut_short(io.BytesIO(content), lambda data: _bytes(decoded(data))):
        raise UnusablePhoto("truncated JPEG")
    image = decoded(content if has_end else content + END_MARKER)
    if image is None and content[8:12] in BRANDS:
        kind = "AVIF" if content[8:11] == b"avi" else "HEIC"
        raise UnusablePhoto(f"{kind}, which OpenCV cannot decode: convert it to JPEG")
    return image


def _bytes(image: Image | None) -> bytes:
    return b"" if image is None else image.tobytes()


def _jpeg_size(content: bytes) -> tuple[tuple[int, int], bool]:
    """Height and width, and whether the picture has its end marker."""
    size, at = (0, 0), 2
    while 0 <= (at := content.find(b"\xff", at)) <= len(content) - 9:
        marker, length, _, height, width = struct.unpack_from(">BHBHH", content, at + 1)
        if marker == START_OF_SCAN:
            return size, content.find(END_MARKER, at) > 0
        if marker in START_OF_FRAME:
            size = (height, width)
        at += 1 if marker in (0x00, 0xFF) else 2 + length
    raise UnusablePhoto("truncated JPEG")


def _without_bars(image: Image) -> Image:
    """`image` less equal bars of one colour at its top and bottom. A plain sky has no twin."""
    sample = image[:, :: max(1, image.shape[1] // 64)].astype(np.int16)
    plain = np.abs(sample - sample[0, 0]).max(axis=(1, 2)) <= FLAT_TOLERANCE
    top, bottom = int(np.argmin(plain)), int(np.argmin(plain[::-1]))
    # Compression rings for up to a block of 8 pixels beside a sharp edge.
    if min(top, bottom) == 0 or abs(top - bottom) > 8 + len(image) // 100:
        return image
    content = np.abs(sample - sample[0, 0]).mean(axis=(1, 2)) > FLAT_TOLERANCE / 2
    bar = max(top, bottom, min(int(np.argmax(content)), int(np.argmax(content[::-1])))) + 1
    return image[bar:-bar]
