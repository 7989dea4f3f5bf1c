"""What a layer says about its own errors and ranges, in the form that the likelihood takes."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Floats
from ..observations import Observations
from .likelihood import range_density

#: Prior: the deviation of ln σθ about the errors that the layer states.
STATED_PRIOR_SCALE = 0.35
#: Prior: the usual scale of the error in ln(stated range), and the deviation of its logarithm.
USUAL_RANGE_SPREAD = 0.25, 0.8
#: Numerical: the least spread of the logarithm of stray rows' ranges.
LEAST_RANGE_SPREAD = 0.5


def relative_variance(observations: Observations) -> tuple[Floats, float | None]:
    """Each bearing's variance over the usual one, and the usual stated error in radians."""
    relative, usual = np.ones(len(observations)), None
    if (error := _known(observations.azimuth_error)) is not None:
        error = np.maximum(error, max(0.05, float(np.median(error)) / 10))
        usual = float(np.exp(np.log(error).mean()))
        relative, usual = (error / usual) ** 2, math.radians(usual)
    if (fov := _known(observations.fov)) is not None:
        relative = relative * (0.5 + 0.5 * (fov / np.median(fov)) ** 2)  # half the error is framing
    return relative, usual


def position_errors(observations: Observations, sigma_position: float | None) -> Floats | None:
    """Each position's stated standard deviation in metres, if the caller or the layer gives one."""
    if sigma_position is None:
        return _known(observations.position_error)
    return np.full(len(observations), sigma_position)


def stated_ranges(observations: Observations) -> tuple[Floats, Floats]:
    """The logarithm of each range in metres, NaN if unknown, and its density among all rows."""
    log_range = np.full(len(observations), np.nan)
    if observations.distance is None or not (known := observations.distance > 0).any():
        return log_range, log_range
    log_range[known] = np.log(observations.distance[known])
    spread = max(float(log_range[known].std()), LEAST_RANGE_SPREAD)
    return log_range, range_density(log_range - log_range[known].mean(), spread)


def _known(values: Floats | None) -> Floats | None:
    """The column with its median in place of unknown values, unless all are unknown."""
    if values is None or np.isnan(values).all():
        return None
    return np.where(np.isnan(values), np.nanmedian(values), values)
