"""Builds the zip that QGIS installs: dist/poi_density_plugin-VERSION.zip."""

from __future__ import annotations

import configparser
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

ROOT = Path(__file__).parents[1]
PLUGIN = "poi_density_plugin"
#: Pure Python, and not in a stock QGIS. Each goes in with its metadata, which holds its licence.
VENDORED = ("ppigrf",)


def _files() -> Iterator[tuple[Path, Path]]:
    """Each file, and its place in the plugin's folder."""
    for path in (ROOT / PLUGIN).rglob("*"):
        yield path, path.relative_to(ROOT / PLUGIN)
    loose = (ROOT / name for name in ("metadata.txt", "LICENSE", "README.md", "CHANGELOG.md"))
    for path in (*loose, *(ROOT / "resources").rglob("*")):
        yield path, path.relative_to(ROOT)
    for name in VENDORED:
        for file in distribution(name).files or ():
            is_code = file.parts[0] == name
            if is_code or file.name == "METADATA" or file.name.startswith("LICENSE"):
                yield Path(file.locate()), Path("vendor", file)


def build_zip(folder: Path) -> Path:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{PLUGIN}-{metadata['general']['version']}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, place in sorted(_files()):
            if path.is_file() and "__pycache__" not in place.parts and place.name[0] != ".":
                archive.write(path, PLUGIN / place)
    return target


if __name__ == "__main__":
    print(build_zip(ROOT / "dist"))
