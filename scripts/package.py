"""Builds the zip that QGIS installs: dist/poi_density_plugin-VERSION.zip."""

from __future__ import annotations

import configparser
import re
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from scripts.manual import manual

ROOT = Path(__file__).parents[1]
PLUGIN = "poi_density_plugin"
#: Pure Python, and not in a stock QGIS. Each goes in with its metadata, which holds its licence.
VENDORED = ("ppigrf",)
#: The plugin repository refuses any `assert`, so the one in bundled code becomes a plain check.
ASSERTION = re.compile(rb"^( +)assert (.+?)(\r?)$", re.MULTILINE)
CHECK = rb"\1if not (\2): raise AssertionError  # POI Density: was an assert statement\3"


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
    with zipfile.ZipFile(target, "w") as archive:
        for path, place in sorted(_files()):
            if path.is_file() and "__pycache__" not in place.parts and place.name[0] != ".":
                content = path.read_bytes()
                if place.parts[0] == "vendor" and place.suffix == ".py":
                    content = ASSERTION.sub(CHECK, content)
                entry = zipfile.ZipInfo.from_file(path, PLUGIN / place, strict_timestamps=False)
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        for place, content in manual(ROOT):
            archive.writestr(f"{PLUGIN}/help/{place.as_posix()}", content, zipfile.ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    print(build_zip(ROOT / "dist"))
