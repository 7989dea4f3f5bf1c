from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.locate.registry import METHODS, method_named
from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..subjects import calibration, evaluation

if TYPE_CHECKING:
    from ...core.evaluate.compare import Contender


class Compare(Algorithm):
    NAME = "compare"
    GROUP = "evaluate"
    TAGS = "accuracy,error,benchmark,validation,truth,jaccard,significance"

    def displayName(self) -> str:
        return tr("Compare methods")

    def shortHelpString(self) -> str:
        return tr(
            "Shows which method to trust on your data. It runs each on subjects whose true "
            "footprint or position you know, and reports how far off they are, how that changes "
            "with the number of photos, and whether the differences are significant.\n"
            "For a quick look, choose a few methods and set the samples of each size to 0."
        )

    def declare(self) -> list[p.Parameter]:
        def table(name: str, label: str, help: str, usual: bool = False) -> p.Parameter:
            return p.sink(name, label, help, p.TABLE, usual=usual)

        return [
            *evaluation.inputs(),
            p.choice(
                "METHODS",
                tr("Methods"),
                tr("The others are tested against the first."),
                list(METHODS),
                list(METHODS),
            ),
            *p.advanced(
                p.source(
                    "SETTINGS",
                    tr("Tuned settings"),
                    tr("The best settings from Tune methods. Each row is one more contender."),
                    p.TABLE,
                    optional=True,
                ),
                *observed.fields("SETTING"),
                *evaluation.advanced_inputs(),
            ),
            evaluation.report(),
            table("OUTPUT", tr("Summary"), tr("Each method's errors and speed."), usual=True),
            table("BY_PHOTOS", tr("By number of photos"), tr("The same for each sample size.")),
            table("TESTS", tr("Significance"), tr("Mann-Whitney tests against the first method.")),
            table("ERRORS", tr("Errors"), tr("Each method's error on each sample.")),
            observed.rejected(),
            calibration.observers(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.evaluate import tables
        from ...core.evaluate.compare import Contender, compare
        from ...core.evaluate.report.comparison import write_comparison
        from ..outputs.sinks import write_layer

        job, design = call.job, evaluation.read_design(call)
        contenders = [*map(Contender, call.value("EnumStrings", "METHODS")), *_tuned(call)]
        needs_azimuth = any(method_named(each.method).needs_azimuth for each in contenders)
        dataset = evaluation.pair_with_truth(call, needs_azimuth, job.part(0, 0.05))
        cap = call.integer("USER_CAP")
        observers = call.is_set("OBSERVERS") or call.is_set("REPORT")
        result = compare(
            dataset,
            contenders,
            design,
            observers=observers,
            user_cap=cap,
            job=job.part(0.05, 0.98),
        )

        evaluation.write_report(call, lambda path: write_comparison(path, result))
        for name, table in (
            ("OUTPUT", tables.summary),
            ("BY_PHOTOS", tables.by_photos),
            ("TESTS", tables.significance),
            ("ERRORS", tables.errors),
        ):
            if call.is_set(name):
                write_layer(call, name, table(result), job=job.part(1, 1))
        write_layer(call, "OBSERVERS", result.observers or {}, job=job.part(1, 1))


def _tuned(call: Call) -> list[Contender]:
    from ...core.evaluate.compare import read_contenders
    from ..inputs.layers import Layer

    if not call.is_set("SETTINGS"):
        return []
    layer = Layer(call, "SETTINGS")
    rows = layer.read_geometries(layer.fields.names(), call.job.part(0, 0))[0]
    return read_contenders({name.lower(): cells.tolist() for name, cells in rows.columns.items()})
