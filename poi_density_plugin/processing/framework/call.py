"""One run of an algorithm: its parameter values, its progress and its results."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any
from uuid import uuid4

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
)

from ...core.drafts import Drafts
from ...core.job import Job
from ..compat import is_null


class FeedbackProgress:
    """The core's `Progress`, shown in Processing's log and progress bar."""

    def __init__(self, feedback: QgsProcessingFeedback) -> None:
        self.feedback = feedback

    def report(self, fraction: float) -> None:
        self.feedback.setProgress(100 * fraction)

    def is_cancelled(self) -> bool:
        return self.feedback.isCanceled()

    def log(self, message: str) -> None:
        self.feedback.pushInfo(message)

    def warn(self, message: str) -> None:
        self.feedback.pushWarning(message)


class Call:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self.algorithm = algorithm
        self.parameters = parameters
        self.context = context
        self.feedback = feedback
        self.job = Job(FeedbackProgress(feedback))
        self.results: dict[str, Any] = {}
        #: By this, the layers of one run know each other.
        self.id = uuid4().hex
        #: Outputs wait here until the run has ended well.
        self.drafts = Drafts()
        #: What must be closed when the run ends, however it does.
        self.cleanup = ExitStack()
        self.cleanup.callback(self.drafts.discard)
        self._layers: dict[str, Any] = {}

    def value(self, kind: str, name: str) -> Any:
        """`QgsProcessingAlgorithm.parameterAs<kind>`, such as ``value("Extent", "EXTENT")``."""
        parameters = self.parameters
        if kind in ("Source", "VectorLayer") and isinstance(parameters.get(name), str):
            # QGIS would open a CSV's address anew each time, and scan the whole file for it.
            if name not in self._layers:
                layer = self.algorithm.parameterAsVectorLayer(parameters, name, self.context)
                self._layers[name] = layer
            if self._layers[name] is not None:
                parameters = {name: self._layers[name]}
        return getattr(self.algorithm, f"parameterAs{kind}")(parameters, name, self.context)

    def is_set(self, name: str) -> bool:
        """Whether the algorithm has this parameter and the caller filled it in.

        For an output, that is whether it is wanted.
        """
        definition = self.algorithm.parameterDefinition(name)
        if definition is None:
            return False
        value = self.destination(name) if definition.isDestination() else self.parameters.get(name)
        return not (is_null(value) or (isinstance(value, str) and not value))

    def destination(self, name: str) -> str:
        """An output as the caller wrote it. Batch mode wraps even one that was left blank."""
        value: Any = self.parameters.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            value = value.sink
        if isinstance(value, QgsProperty):
            value, _ = value.valueAsString(self.context.expressionContext())
        return "" if is_null(value) else str(value)

    def text(self, name: str) -> str:
        """A string, field name, path or choice; empty where unset or not offered."""
        return self.value("String", name) if self.algorithm.parameterDefinition(name) else ""

    def number(self, name: str) -> float | None:
        """A number that may be left unset."""
        return self.value("Double", name) if self.is_set(name) else None

    def real(self, name: str) -> float:
        return self.value("Double", name)

    def integer(self, name: str) -> int:
        return self.value("Int", name)

    def flag(self, name: str) -> bool:
        return self.value("Boolean", name)

    def pairs(self, name: str) -> list[tuple[str, str]]:
        """The rows of a `parameters.table_of_pairs` that are not blank."""
        from ...core.reading.columns import name_of

        cells = self.value("Matrix", name) if self.is_set(name) else []
        texts = ["" if is_null(cell) else name_of(cell) or "" for cell in cells]
        return [pair for pair in zip(texts[::2], [*texts[1::2], ""]) if any(pair)]
