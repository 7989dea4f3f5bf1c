"""Small photo files with chosen tags, written from the formats' specifications."""

import struct
import zlib

#: Name: directory, tag number, field type (1 byte, 2 text, 3 short, 4 long, 5 rational).
TAGS = {
    "ImageWidth": ("image", 0x0100, 4),
    "ImageLength": ("image", 0x0101, 4),
    "ImageDescription": ("image", 0x010E, 2),
    "JpgFromRaw": ("image", 0x002E, 7),
    "SubIFDs": ("image", 0x014A, 4),
    "Make": ("image", 0x010F, 2),
    "Model": ("image", 0x0110, 2),
    "Orientation": ("image", 0x0112, 3),
    "ModifyDate": ("image", 0x0132, 2),
    "Artist": ("image", 0x013B, 2),
    "XMP": ("image", 0x02BC, 1),
    "XPKeywords": ("image", 0x9C9E, 1),
    "GDALMetadata": ("image", 0xA480, 2),
    "ExposureTime": ("exif", 0x829A, 5),
    "FNumber": ("exif", 0x829D, 5),
    "ISOSpeedRatings": ("exif", 0x8827, 3),
    "ShutterSpeedValue": ("exif", 0x9201, 5),
    "ApertureValue": ("exif", 0x9202, 5),
    "Flash": ("exif", 0x9209, 3),
    "CameraElevationAngle": ("exif", 0x9405, 5),
    "DateTimeOriginal": ("exif", 0x9003, 2),
    "OffsetTimeOriginal": ("exif", 0x9011, 2),
    "FocalLength": ("exif", 0x920A, 5),
    "MakerNote": ("exif", 0x927C, 7),
    "PixelXDimension": ("exif", 0xA002, 4),
    "PixelYDimension": ("exif", 0xA003, 4),
    "FocalPlaneXResolution": ("exif", 0xA20E, 5),
    "FocalPlaneResolutionUnit": ("exif", 0xA210, 3),
    "FocalLengthIn35mmFilm": ("exif", 0xA405, 3),
    "BodySerialNumber": ("exif", 0xA431, 2),
    "GPSVersionID": ("gps", 0, 1),
    "GPSLatitudeRef": ("gps", 1, 2),
    "GPSLatitude": ("gps", 2, 5),
    "GPSLongitudeRef": ("gps", 3, 2),
    "GPSLongitude": ("gps", 4, 5),
    "GPSAltitudeRef": ("gps", 5, 1),
    "GPSAltitude": ("gps", 6, 5),
    "GPSTimeStamp": ("gps", 7, 5),
    "GPSStatus": ("gps", 9, 2),
    "GPSTrack": ("gps", 15, 5),
    "GPSMapDatum": ("gps", 18, 2),
    "GPSImgDirectionRef": ("gps", 16, 2),
    "GPSImgDirection": ("gps", 17, 5),
    "GPSDateStamp": ("gps", 29, 2),
    "GPSHPositioningError": ("gps", 31, 5),
}
#: A rational whose numerator and denominator are both 0.
ZERO_OVER_ZERO = object()
#: Exposures for 80,000 and 100 lux.
SUNNY = {"FNumber": 8, "ExposureTime": 0.002, "ISOSpeedRatings": 100}
DIM = {"FNumber": 2, "ExposureTime": 0.025, "ISOSpeedRatings": 400}


def gps(longitude=13.74, latitude=51.05, direction=None, reference="T"):
    """The tags of a position, and of a direction if one is given."""

    def sexagesimal(angle):
        minutes, seconds = divmod(abs(angle) * 3600, 60)
        return (*divmod(minutes, 60), seconds)

    tags = {
        "GPSLatitudeRef": "NS"[int(latitude < 0)],
        "GPSLatitude": sexagesimal(latitude),
        "GPSLongitudeRef": "EW"[int(longitude < 0)],
        "GPSLongitude": sexagesimal(longitude),
    }
    if direction is not None:
        tags.update(GPSImgDirection=direction, GPSImgDirectionRef=reference)
    return tags


def _encode(value, kind, order):
    if isinstance(value, str):
        value = value.encode() + b"\0"
    if isinstance(value, bytes):
        return len(value), value
    values = value if isinstance(value, tuple) else (value,)
    if kind == 5:
        pairs = [(0, 0) if v is ZERO_OVER_ZERO else (round(v * 100_000), 100_000) for v in values]
        return len(values), b"".join(struct.pack(order + "II", *pair) for pair in pairs)
    return len(values), struct.pack(order + {1: "B", 3: "H", 4: "I"}[kind] * len(values), *values)


def tiff(order="<", big=False, flat=False, **tags):
    """A TIFF header with these tags, in one directory if `flat`. It is also an EXIF block."""
    word, count_code = ("Q", "Q") if big else ("I", "H")
    width = struct.calcsize(order + word)
    data = bytearray(2 * width)

    def write_directory(entries):
        rows = []
        for number, kind, value in sorted(entries, key=lambda entry: entry[0]):
            count, body = _encode(value, kind, order)
            if len(body) > width:
                offset = struct.pack(order + word, len(data))
                data.extend(body + bytes(len(body) % 2))
                body = offset
            rows.append(struct.pack(f"{order}HH{word}{width}s", number, kind, count, body))
        start = len(data)
        data.extend(struct.pack(order + count_code, len(rows)) + b"".join(rows) + bytes(width))
        return start

    entries = {"image": [], "exif": [], "gps": []}
    for name, value in tags.items():
        if value is not None:
            entries["image" if flat else TAGS[name][0]].append((*TAGS[name][1:], value))
    for name, pointer in (("exif", 0x8769), ("gps", 0x8825)):
        if entries[name]:
            entries["image"].append((pointer, 4, write_directory(entries[name])))
    first = write_directory(entries["image"])
    start = (
        struct.pack(order + "HHHQ", 43, 8, 0, first)
        if big
        else struct.pack(order + "HI", 42, first)
    )
    data[: 2 * width] = (b"II" if order == "<" else b"MM") + start
    return bytes(data)


def xmp(elements="", **attributes):
    """An XMP packet. In an attribute's name, `__` stands for the colon and `_` for a hyphen."""
    written = " ".join(
        f'{name.replace("__", ":").replace("_", "-")}="{value}"'
        for name, value in attributes.items()
    )
    return (
        '<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/" '
        f'xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/" {written}>{elements}'
        '</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def segment(marker, body):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def grey_picture(width, height):
    """The segments of a valid, evenly grey picture: every block codes to two zero bits."""
    one_code = b"\1" + bytes(16)
    blocks = -(-width // 8) * -(-height // 8)
    return (
        segment(0xDB, b"\0" + b"\1" * 64)
        + segment(0xC0, struct.pack(">BHH4B", 8, height, width, 1, 1, 0x11, 0))
        + segment(0xC4, b"\x00" + one_code + b"\x10" + one_code)
        + segment(0xDA, bytes([1, 1, 0, 0, 63, 0]))
        + bytes(-(-blocks // 4))
        + b"\xff\xd9"
    )


def jpeg(packet=None, size=(60, 40), extra=b"", picture=None, **tags):
    """A JPEG with these EXIF tags, an XMP packet and further segments."""
    exif = segment(0xE1, b"Exif\0\0" + tiff(**tags)) if tags else b""
    packet = segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + packet) if packet else b""
    return b"\xff\xd8" + exif + packet + extra + (picture or grey_picture(*size))


def box(kind, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), kind) + b"".join(parts)


def heic(packet=None, size=(60, 40), quarter_turns=0, brand=b"heic", **tags):
    """A HEIF container with these tags. Its picture has properties but no pixels."""
    items = [
        (b"hvc1\0", bytes(32)),
        (b"Exif\0", b"\0\0\0\6Exif\0\0" + tiff(**tags) if tags else b""),
    ]
    if packet:
        items.append((b"mime\0application/rdf+xml\0", packet))

    def head(offset):
        infos, places = [], []
        for number, (kind, body) in enumerate(items, 1):
            infos.append(box(b"infe", struct.pack(">B3xHH", 2, number, 0), kind))
            places.append(struct.pack(">4H2I", number, 0, 0, 1, offset, len(body)))
            offset += len(body)
        properties = box(b"ispe", struct.pack(">4xII", *size)), box(b"irot", bytes([quarter_turns]))
        return box(b"ftyp", brand, bytes(4), b"mif1", brand) + box(
            b"meta",
            bytes(4),
            box(b"hdlr", bytes(8), b"pict", bytes(13)),
            box(b"pitm", struct.pack(">4xH", 1)),
            box(b"iinf", struct.pack(">4xH", len(items)), *infos),
            box(b"iloc", struct.pack(">B3xBBH", 1, 0x44, 0, len(items)), *places),
            box(
                b"iprp",
                box(b"ipco", *properties),
                box(b"ipma", struct.pack(">4xIH3B", 1, 1, 2, 1, 0x82)),
            ),
        )

    return head(len(head(0)) + 8) + box(b"mdat", *(body for _, body in items))


def png(packet=None, size=(60, 40), as_text=False, **tags):
    """A PNG with its tags after the picture: EXIF in its own chunk, or as ImageMagick's text."""

    def chunk(kind, body):
        return (
            struct.pack(">I4s", len(body), kind) + body + zlib.crc32(kind + body).to_bytes(4, "big")
        )

    block = b"Exif\0\0" + tiff(**tags)
    text = zlib.compress(f"\nexif\n{len(block):8}\n{block.hex(chr(10), 36)}\n".encode())
    chunks = [
        chunk(b"IHDR", struct.pack(">IIB4x", *size, 8)),
        chunk(b"IDAT", zlib.compress(bytes((size[0] + 1) * size[1]))),
        chunk(b"zTXt", b"Raw profile type exif\0\0" + text)
        if as_text
        else chunk(b"eXIf", block[6:]),
        chunk(b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + packet) if packet else b"",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks) + chunk(b"IEND", b"")


def webp(packet=b"", size=(60, 40), **tags):
    """A WebP container with these tags, and no pixels."""
    canvas = bytes(4) + b"".join((side - 1).to_bytes(3, "little") for side in size)
    chunks = {b"VP8X": canvas, b"VP8 ": bytes(11), b"EXIF": tiff(**tags), b"XMP ": packet}
    body = b"".join(
        struct.pack("<4sI", kind, len(data)) + data + bytes(len(data) % 2)
        for kind, data in chunks.items()
    )
    return b"RIFF" + struct.pack("<I", len(body) + 4) + b"WEBP" + body


def cr3(packet=b"", **tags):
    """Canon's raw container, which has a TIFF for each directory."""
    blocks = [
        box(kind, tiff(flat=True, **{n: v for n, v in tags.items() if TAGS[n][0] == directory}))
        for kind, directory in ((b"CMT1", "image"), (b"CMT2", "exif"), (b"CMT4", "gps"))
    ]
    return (
        box(b"ftyp", b"crx \0\0\0\1crx isom")
        + box(b"moov", box(b"uuid", bytes.fromhex("85c0b687820f11e08111f4ce462b6a48"), *blocks))
        + box(b"uuid", bytes.fromhex("be7acfcb97a942e89c71999491e3afac"), packet)
        + box(b"mdat", bytes(32))
    )


def raf(preview):
    """Fujifilm's raw container round a JPEG."""
    places = struct.pack(">II", 148, len(preview))
    return (b"FUJIFILMCCD-RAW ".ljust(84, b"\0") + places).ljust(148, b"\0") + preview + bytes(32)
