"""How often `setting` is right for the real photos in `exif_photos`, which are model-labelled."""

from __future__ import annotations

from pathlib import Path

from poi_density_plugin.core.photos.folder import import_folder

from .harness import real_data, table

#: By what each picture shows. Blank pictures, thermal ones and aerial TIFFs have no label.
LABELS = {
    "indoor": (
        "Apple iPhone 4.jpg",
        "IMG_1034.heic",
        "Issue 263 dotnet.heic",
        "Samsung GT-I9000 (Galaxy S).jpg",
    ),
    "outdoor": (
        *("Apple iPhone 5.jpg", "Apple iPhone 6 plus.jpg", "Apple iPhone 6.jpg", "DJI_0020.JPG"),
        *("DSCN0010.jpg", "FujiFilm FinePixS2Pro.jpg", "HMD_Nokia_8.3_5G.heif", "HTC Desire.jpg"),
        *("HMD_Nokia_8.3_5G.jpg", "HMD_Nokia_8.3_5G_hdr.heif", "IMG_5195.HEIC", "Nikon D5000.jpg"),
        *("Kodak_CX7530.jpg", "Sony DSC-HX5V (2).jpg", "exif-at-eof.heic", "iphone_hdr_NO.jpg"),
        "iphone_hdr_YES.jpg",
    ),
}


def judged(data: Path) -> list[tuple[str, str | None]]:
    """The label and the `setting` of each labelled photo that has a position."""
    photos = {Path(p.path or "").name: p for p in import_folder(data / "exif_photos").photos}
    return [
        (label, photos[name].setting)
        for label, names in LABELS.items()
        for name in names
        if name in photos
    ]


def main() -> None:
    if data := real_data():
        pairs = judged(data)
        table(
            "`setting` of real photos, model-labelled",
            ["Label", "indoor", "outdoor", "NULL"],
            ([label, *(pairs.count((label, s)) for s in (*LABELS, None))] for label in LABELS),
        )


if __name__ == "__main__":
    main()
