"""Short ways to declare parameters. Each takes a name, a label and its help."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMatrix,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

POINTS = QgsProcessing.SourceType.TypeVectorPoint
LINES = QgsProcessing.SourceType.TypeVectorLine
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
ANY_GEOMETRY = QgsProcessing.SourceType.TypeVectorAnyGeometry
#: With or without geometry.
TABLE = QgsProcessing.SourceType.TypeVector


def with_help(parameter: Parameter, help: str) -> Parameter:
    parameter.setHelp(help)
    return parameter


def advanced(*parameters: Parameter) -> list[Parameter]:
    """The same parameters, folded away under Advanced."""
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return list(parameters)


def source(name: str, label: str, help: str, *kinds: Any, optional: bool = False) -> Parameter:
    return with_help(
        QgsProcessingParameterFeatureSource(name, label, kinds, optional=optional), help
    )


def field(
    name: str, label: str, help: str, parent: str = "INPUT", *, optional: bool = True
) -> Parameter:
    """A field of any type: numbers often arrive as text."""
    return with_help(
        QgsProcessingParameterField(name, label, None, parent, optional=optional), help
    )


def number(
    name: str,
    label: str,
    help: str,
    default: float | None = None,
    *,
    minimum: float = 0,
    maximum: float | None = None,
    integer: bool = False,
) -> Parameter:
    """Without a default it may be left unset."""
    kinds = QgsProcessingParameterNumber.Type
    kind = kinds.Integer if integer else kinds.Double
    parameter = QgsProcessingParameterNumber(name, label, kind, default, default is None, minimum)
    if maximum is not None:
        parameter.setMaximum(maximum)
    return with_help(parameter, help)


def choice(
    name: str,
    label: str,
    help: str,
    options: Sequence[str],
    default: str | list[str],
    *,
    optional: bool = False,
) -> Parameter:
    """Static strings, so that scripts read ``METHOD=adaptive``. A list default allows several.

    One that is added to a released algorithm must be `optional`, for the same reason as a `flag`.
    """
    parameter = QgsProcessingParameterEnum(
        name,
        label,
        list(options),
        isinstance(default, list),
        default,
        optional,
        usesStaticStrings=True,
    )
    return with_help(parameter, help)


def flag(name: str, label: str, help: str, default: bool = False) -> Parameter:
    """It may be left out, or else QGIS 3.22 would refuse a model that was saved without it."""
    return with_help(QgsProcessingParameterBoolean(name, label, default, optional=True), help)


def text(name: str, label: str, help: str, default: str | None = None) -> Parameter:
    return with_help(QgsProcessingParameterString(name, label, default, optional=True), help)


def extent(name: str, label: str, help: str) -> Parameter:
    return with_help(QgsProcessingParameterExtent(name, label, optional=True), help)


def table_of_pairs(name: str, label: str, help: str, headers: list[str]) -> Parameter:
    """Two columns of any length, which `Call.pairs` reads."""
    table = QgsProcessingParameterMatrix(name, label, 1, False, headers, optional=True)
    return with_help(table, help)


def sink(name: str, label: str, help: str, kind: Any, *, usual: bool = True) -> Parameter:
    """An optional layer output. A `usual` one is ticked in the dialog."""
    return with_help(QgsProcessingParameterFeatureSink(name, label, kind, None, True, usual), help)


def raster_output(name: str, label: str, help: str) -> Parameter:
    return with_help(QgsProcessingParameterRasterDestination(name, label, None, True, True), help)


def file_output(name: str, label: str, help: str, filters: str, *, usual: bool = True) -> Parameter:
    parameter = QgsProcessingParameterFileDestination(name, label, filters, None, True, usual)
    return with_help(parameter, help)


def folder_output(name: str, label: str, help: str, *, usual: bool = True) -> Parameter:
    return with_help(QgsProcessingParameterFolderDestination(name, label, None, True, usual), help)
