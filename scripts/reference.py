"""Writes docs/reference.md from the algorithms themselves. With --check, fails if it is stale."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

from poi_density_plugin.processing.framework.parameters import Parameter
from poi_density_plugin.processing.provider import ALGORITHMS

from .headless import start
from .package import ROOT

PAGE = ROOT / "docs/reference.md"
HEAD = """# Algorithm reference

`make docs` writes this page from the algorithms. Parameters marked * are required, and those
marked † are under Advanced. Every output is optional, and what is not asked for is not computed.
"""


def _row(parameter: Any) -> str:
    flags, default = parameter.flags(), parameter.defaultValue()
    is_required = not flags & Parameter.Flag.FlagOptional and default is None
    mark = " \\*" * is_required + " †" * bool(flags & Parameter.Flag.FlagAdvanced)
    notes = [parameter.help()]
    if parameter.type() == "enum":
        notes.append(f"Choices: {', '.join(f'`{option}`' for option in parameter.options())}.")
    if default is not None:
        shown = ",".join(default) if isinstance(default, list) else default
        notes.append(f"Default: `{shown}`.")
    meaning = " ".join(notes).replace("|", "\\|")
    return f"| `{parameter.name()}`{mark} | {parameter.description()} | {meaning} |"


def _sections() -> Iterator[str]:
    for algorithm in (kind().create() for kind in ALGORITHMS):
        yield f"## {algorithm.displayName()}\n\n`poidensity:{algorithm.name()}`\n"
        yield algorithm.shortHelpString().replace("\n", "\n\n") + "\n"
        for title, is_output in (("Input", False), ("Output", True)):
            chosen = [p for p in algorithm.parameterDefinitions() if p.isDestination() == is_output]
            yield "\n".join(
                [f"| {title} | Label | Meaning |\n|---|---|---|", *map(_row, chosen), ""]
            )


def main() -> None:
    start()
    text = "\n".join([HEAD, *_sections()])
    if "--check" not in sys.argv:
        PAGE.write_text(text, "utf-8")
    elif PAGE.read_text("utf-8") != text:
        sys.exit("docs/reference.md is out of date: run `make docs`.")


if __name__ == "__main__":
    main()
