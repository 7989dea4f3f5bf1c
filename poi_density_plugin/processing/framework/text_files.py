"""Refusing a text table that QGIS would read wrongly without a word."""

from __future__ import annotations

from ...core.errors import InputError
from ..outputs.destinations import file_of, input_layer
from .call import Call
from .resources import tr

ENDINGS = (".csv", ".tsv", ".psv", ".txt")


def check_text_files(call: Call) -> None:
    """At a NUL byte GDAL drops the rest of the row, and QGIS's own reader the rest of the cell."""
    for definition in call.algorithm.parameterDefinitions():
        if definition.type() != "source" or not call.is_set(definition.name()):
            continue
        layer = input_layer(call, definition.name())
        if layer is None or not (place := file_of(layer)):
            continue
        if (path := place[0]).suffix.lower() not in ENDINGS or not path.is_file():
            continue
        with path.open(encoding="latin-1") as file:  # padding at its end does no harm
            line = next((n for n, text in enumerate(file, 1) if "\0" in text.rstrip("\0")), 0)
        # UTF-16 has them from its first line on, and only QGIS's own reader understands it.
        if line > 1 or (line and layer.providerType() == "ogr"):
            message = tr(
                "{}: line {:,} of {} holds a NUL byte, at which QGIS loses values. The file is "
                "damaged, or in UTF-16. Check that line, and save the table as CSV in UTF-8."
            )
            raise InputError(message.format(definition.name(), line, path.name))
