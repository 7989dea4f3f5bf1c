"""Small JPEG, HEIC and TIFF files with chosen tags, written from the formats' specifications."""

import struct

#: Name: directory, tag number, field type (1 byte, 2 text, 3 short, 4 long, 5 rational).
TAGS = {
    "ImageWidth": ("image", 0x0100, 4),
    "ImageLength": ("image", 0x0101, 4),
    "Make": ("image", 0x010F, 2),
    "Model": ("image", 0x0110, 2),
    "Orientation": ("image", 0x0112, 3),
    "ModifyDate": ("image", 0x0132, 2),
    "Artist": ("image", 0x013B, 2),
    "XMP": ("image", 0x02BC, 1),
    "XPKeywords": ("image", 0x9C9E, 1),
    "GDALMetadata": ("image", 0xA480, 2),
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
    "GPSImgDirectionRef": ("gps", 16, 2),
    "GPSImgDirection": ("gps", 17, 5),
    "GPSDateStamp": ("gps", 29, 2),
    "GPSHPositioningError": ("gps", 31, 5),
}
#: A rational whose numerator and denominator are both 0.
ZERO_OVER_ZERO = object()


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
    if kind == 2:
        value = value.encode() + b"\0"
    if isinstance(value, bytes):
        return len(value), value
    values = value if isinstance(value, tuple) else (value,)
    if kind == 5:
        pairs = [(0, 0) if v is ZERO_OVER_ZERO else (round(v * 100_000), 100_000) for v in values]
        return len(values), b"".join(struct.pack(order + "II", *pair) for pair in pairs)
    return len(values), struct.pack(order + {1: "B", 3: "H", 4: "I"}[kind] * len(values), *values)


def tiff(order="<", big=False, **tags):
    """A TIFF header with these tags. It is also the body of an EXIF block."""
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
            entries[TAGS[name][0]].append((*TAGS[name][1:], value))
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


def heic(packet=None, size=(60, 40), quarter_turns=0, **tags):
    """A HEIF container with these tags. Its picture has properties but no pixels."""

    def box(kind, *parts):
        return struct.pack(">I4s", 8 + sum(map(len, parts)), kind) + b"".join(parts)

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
        return box(b"ftyp", b"heic\0\0\0\0mif1heic") + box(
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
