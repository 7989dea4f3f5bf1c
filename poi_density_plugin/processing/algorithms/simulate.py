from __future__ import annotations

from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..subjects import evaluation

#: The fields that both models of observers have.
MODEL_SETTINGS = ("distance", "azimuth_error", "position_error", "stray_share")


class Simulate(Algorithm):
    NAME = "simulate"
    GROUP = "evaluate"
    TAGS = "synthetic,random,survey,planning,test data,bearings"

    def displayName(self) -> str:
        return tr("Simulate observations")

    def shortHelpString(self) -> str:
        return tr(
            "Makes up photos or bearings of subjects that you supply, with realistic errors. "
            "Pass them to Compare methods to see how many observations a survey needs, and "
            "which method suits it."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            p.source("INPUT", tr("Subjects"), tr("Footprints, lines or points."), p.ANY_GEOMETRY),
            p.field(
                "GROUP_FIELD",
                tr("Name"),
                tr(
                    "Becomes the group. Features with one name are one subject. If empty, a field "
                    "named group or name is used, or else the feature's id."
                ),
            ),
            p.number(
                "COUNT",
                tr("Observations of each subject"),
                tr("How many photos or bearings to make up."),
                100,
                minimum=1,
                integer=True,
            ),
            p.choice(
                "MODEL",
                tr("Observers"),
                tr(
                    "tourist: tagged phone photos, crowded at viewpoints, many of something else. "
                    "instrument: careful bearings from all round."
                ),
                ["tourist", "instrument"],
                "tourist",
            ),
            evaluation.seed(),
            *p.advanced(
                p.field(
                    "COUNT_FIELD",
                    tr("Count of each subject"),
                    tr("A number of observations for each subject, instead of one for all."),
                ),
                p.number(
                    "DISTANCE",
                    tr("Typical distance (metres)"),
                    tr(
                        "From the outline. If unset, 300 for an instrument and 35 for tourists, "
                        "who also step back from larger subjects."
                    ),
                ),
                p.number(
                    "AZIMUTH_ERROR",
                    tr("Azimuth error (degrees)"),
                    tr("If unset, 3 for an instrument, and 7 with a heavy tail for tourists."),
                    maximum=180,
                ),
                p.number(
                    "POSITION_ERROR",
                    tr("Position error (metres)"),
                    tr("If unset, 3 for an instrument, and 6 with a heavy tail for tourists."),
                ),
                p.number(
                    "STRAY_SHARE",
                    tr("Share that miss the subject (0 to 1)"),
                    tr("If unset, 0 for an instrument and 0.45 for tourists."),
                    maximum=1,
                ),
                p.number(
                    "FACADE_SHARE",
                    tr("Share of buildings seen from one side (0 to 1)"),
                    tr("For tourists, who then stand in a wedge before a façade. If unset, 0.25."),
                    maximum=1,
                ),
            ),
            p.sink(
                "OUTPUT",
                tr("Simulated observations"),
                tr("Points with a group, user and azimuth, and whether they show the subject."),
                p.POINTS,
            ),
        ]

    def execute(self, call: Call) -> None:
        import numpy as np
        import shapely

        from ...core.evaluate.dataset import merge_namesakes, subject_names
        from ...core.evaluate.observers import Instrument, Tourist
        from ...core.evaluate.simulate import read_counts, simulate
        from ...core.results.table import texts
        from ..inputs.layers import Layer
        from ..outputs.sinks import write_layer
        from ..styles.simulated import simulated_style

        job, layer = call.job, Layer(call)
        given = {
            name: call.real(name.upper()) for name in MODEL_SETTINGS if call.is_set(name.upper())
        }
        if call.text("MODEL") == "tourist" and call.is_set("FACADE_SHARE"):
            given["facade_share"] = call.real("FACADE_SHARE")
        model = {"tourist": Tourist, "instrument": Instrument}[call.text("MODEL")](**given)
        layer.transform()
        name_field = layer.field("GROUP_FIELD") or layer.field_named("group", "name")
        count_field = layer.field("COUNT_FIELD")
        rows, geometries = layer.read_geometries(
            [*filter(None, (name_field, count_field))], job.part(0, 0.05)
        )
        cells = rows.columns[name_field] if name_field else rows.feature_ids
        labels = subject_names(cells, rows.feature_ids)
        names, subjects = merge_namesakes(geometries, labels, job.part(0.05, 0.05))
        counts = (
            read_counts(rows.columns[count_field], labels, names)
            if count_field
            else call.integer("COUNT")
        )

        seed = call.integer("SEED")
        observations, relevant = simulate(
            subjects, counts, model, seed, names=names, job=job.part(0.05, 0.4)
        )
        job.log(
            tr("Subjects: {:,}. Simulated observations: {:,}.").format(
                len(names), len(observations)
            )
        )
        columns = {
            "group": texts(names)[observations.group],
            "user": observations.user + 1,
            "azimuth": observations.azimuth,
            "relevant": relevant.astype(np.int8),
        }
        points = shapely.points(observations.longitude, observations.latitude)
        write_layer(
            call,
            "OUTPUT",
            columns,
            points,
            "Point",
            layer.crs,
            style=simulated_style,
            job=job.part(0.4, 1),
        )
