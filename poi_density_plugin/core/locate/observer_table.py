"""What was learned about observers, as the columns of OBSERVERS."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..reading.columns import name_of
from .result import Located


def observer_table(located: Located) -> dict[str, Any]:
    """A row for each user or station that is in several groups. Angles are in degrees.

    A station is named by its longitude and latitude. A row without a name stands for all other
    bearings, which known subjects calibrate together.
    """
    seen, observers = located.observations, located.observers
    users = seen.user if seen.user_label is None else seen.user_label
    names = [
        {
            "user": name_of(users[row : row + 1].tolist()[0]),
            "station": f"station at {seen.longitude[row]:.6f} {seen.latitude[row]:.6f}",
        }.get(role)
        for row, role in zip(observers.row.tolist(), observers.role.tolist())
    ]
    return {
        "user": np.array(names, object),
        "n_obs": observers.bearings,
        "bias": observers.bias,
        "spread": observers.spread,
    }
