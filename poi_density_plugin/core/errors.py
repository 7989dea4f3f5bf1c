"""The errors that users see. Each message names the cause and, where there is one, the fix."""


class PoiDensityError(Exception):
    """Something that the user can put right; the QGIS shell shows it without a traceback."""


class InputError(PoiDensityError, ValueError):
    """The data or a setting is unusable or ambiguous."""


class LimitError(InputError):
    """The job is past a stated limit."""


class OutputError(PoiDensityError):
    """A result could not be written."""


class MissingPackageError(PoiDensityError):
    """A library that this job needs is not installed."""


class Cancelled(Exception):
    """The user asked to stop."""
