"""What a caller may set, and what it asks for."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ..errors import InputError

KINDS = ("photos", "instrument")
#: How groups share one density.
COMBINATIONS = ("maximum", "sum")


@dataclass(frozen=True)
class Settings:
    """A method's parameters. None leaves the choice to the method."""

    #: σθ in degrees and σv in metres: the spread of bearings and of camera positions.
    sigma_azimuth: float | None = None
    sigma_position: float | None = None
    #: χ in metres: how far a line of sight reaches.
    max_distance: float | None = None
    #: The side of a cell in metres.
    cell_size: float | None = None
    #: ω: the share of the peak at which the footprint is drawn.
    threshold: float | None = None
    #: For clustering methods: Eps in metres, and MinPts or MinOwners.
    cluster_radius: float | None = None
    cluster_minimum: int | None = None
    #: ``photos`` or ``instrument``. None lets each group's bearings tell.
    kind: str | None = None
    #: Whether bearings are known only up to 180°.
    axial: bool = False
    #: The true longitude and latitude of some groups' subjects, by the group's name.
    known: Mapping[str | None, tuple[float, float]] | None = None
    #: Longitude/latitude polygons, from which footprints are taken where one matches.
    buildings: Any = None
    #: For Lenth's methods: whether all groups share one σθ, estimated from them all.
    pool_error: bool = False

    def __post_init__(self) -> None:
        for name, value in self.numbers().items():
            may_be_zero = name.startswith("sigma") or name == "threshold"
            if not (0 < value < math.inf or (value == 0 and may_be_zero)):
                least = "0 or more" if may_be_zero else "more than 0"
                raise InputError(f"{name.upper()} must be {least}, not {value:g}.")
        if self.threshold is not None and self.threshold > 1:
            raise InputError(f"THRESHOLD is a share of the peak, 0 to 1, not {self.threshold:g}.")
        if self.kind not in (None, *KINDS):
            raise InputError(f"KIND must be {' or '.join(KINDS)}, not {self.kind!r}.")

    def given(self) -> dict[str, Any]:
        """The parameters that are set."""
        return {
            k: value for k, value in vars(self).items() if value is not None and value is not False
        }

    def numbers(self) -> dict[str, float]:
        """The numerical parameters that are set."""
        return {name: value for name, value in self.given().items() if name in NUMBERS}

    def __str__(self) -> str:
        """As the parameters of a command.

        >>> str(Settings(max_distance=250.0))
        'MAX_DISTANCE=250'
        """
        return " ".join(f"{name.upper()}={value:g}" for name, value in self.numbers().items())

    def over(self, defaults: Settings) -> Settings:
        """These settings, with `defaults` wherever they are None."""
        return replace(defaults, **self.given())


@dataclass(frozen=True)
class Wanted:
    """The results beyond the estimate. A method skips the work for those not wanted."""

    density: bool = True
    footprint: bool = True
    uncertainty: bool = True
    #: Each observation's probability of showing the subject.
    probability: bool = True


NUMBERS = [field.name for field in fields(Settings) if str(field.type).startswith(("float", "int"))]
FLAGS = "axial", "pool_error"
DEFAULT_SETTINGS = Settings()
EVERYTHING = Wanted()
ESTIMATE_ONLY = Wanted(False, False, False, False)
