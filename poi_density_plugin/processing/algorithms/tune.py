from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputNumber

from ...core.locate.registry import TUNABLE, method_named
from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..subjects import evaluation
from ..subjects import parameters as subjects


class Tune(Algorithm):
    NAME = "tune"
    GROUP = "evaluate"
    TAGS = "parameters,settings,calibrate,grid search,optimise,truth"

    def displayName(self) -> str:
        return tr("Tune methods")

    def shortHelpString(self) -> str:
        return tr(
            "Finds the settings with which a method best locates subjects whose true footprint "
            "or position you know, by the search of Thomee et al. (2016). About a quarter of the "
            "subjects are kept back to score the winner.\n"
            "The settings that it tries suit buildings. For subjects much nearer or further "
            "away, change the scale. The adaptive method needs no tuning."
        )

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        """The winning settings are also numbers, which a model can pass on to Locate subjects."""
        super().initAlgorithm(configuration)
        for setting in subjects.settings():
            self.addOutput(QgsProcessingOutputNumber(setting.name(), setting.description()))

    def declare(self) -> list[p.Parameter]:
        return [
            *evaluation.inputs(),
            p.choice(
                "METHODS",
                tr("Methods"),
                tr("Each is tuned on the same subjects."),
                TUNABLE,
                list(TUNABLE),
            ),
            p.number(
                "SCALE",
                tr("Scale"),
                tr(
                    "Multiplies every length that is tried. 1 suits observers about 100 m from "
                    "their subject, 0.2 suits 20 m, and 10 suits 1 km."
                ),
                1,
            ),
            *p.advanced(*evaluation.advanced_inputs()),
            evaluation.report(),
            p.sink("BEST", tr("Best settings"), tr("A row for each method."), p.TABLE),
            p.sink(
                "OUTPUT",
                tr("Ranking"),
                tr("Every setting that was tried, with its result for each number of photos."),
                p.TABLE,
                usual=False,
            ),
            p.sink(
                "HELD_OUT",
                tr("Test"),
                tr("The errors of tuned and default settings on the subjects kept back."),
                p.TABLE,
                usual=False,
            ),
            observed.rejected(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.evaluate import tables
        from ...core.evaluate.report.tuning import write_tuning
        from ...core.evaluate.tune import tune
        from ..outputs.sinks import write_layer

        job, design = call.job, evaluation.read_design(call)
        methods = call.value("EnumStrings", "METHODS")
        needs_azimuth = any(method_named(method).needs_azimuth for method in methods)
        dataset = evaluation.pair_with_truth(call, needs_azimuth, job.part(0, 0.02))
        result = tune(
            dataset,
            methods,
            design,
            scale=call.real("SCALE"),
            user_cap=call.integer("USER_CAP"),
            job=job.part(0.02, 1),
        )

        for winner in result.winners:
            best = {name.upper(): value for name, value in winner.settings.given().items()}
            job.log(tr("Best for {}: {}").format(winner.method, winner.settings))
            call.results = {**best, **call.results}  # of two with one setting, the first method's
        evaluation.write_report(call, lambda path: write_tuning(path, result))
        write_layer(call, "BEST", tables.winners(result), job=job.part(1, 1))
        write_layer(call, "OUTPUT", tables.rankings(result), job=job.part(1, 1))
        write_layer(call, "HELD_OUT", tables.summary(result.test), job=job.part(1, 1))
