from __future__ import annotations

from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..subjects import parameters as subjects


class MatchBuildings(Algorithm):
    NAME = "matchbuildings"
    GROUP = "bearings"
    TAGS = "bearing,azimuth,buildings,polygons,rank,photos"

    def displayName(self) -> str:
        return tr("Match subjects to buildings")

    def shortHelpString(self) -> str:
        return tr(
            "Ranks the polygons of a building layer by the probability that each is what a group "
            "of photos or bearings was pointing at.\n"
            "The subject may be none of them, so a group's probabilities can add up to less than 1."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            observed.points(),
            *observed.fields("AZIMUTH", "GROUP", "USER"),
            p.source("BUILDINGS", tr("Buildings"), tr("The candidates, in any CRS."), p.POLYGONS),
            p.flag(
                "OCCLUSION",
                tr("Nearer buildings hide farther ones"),
                tr("Suits street photos. Leave it off for drones, and for towers seen over roofs."),
            ),
            *p.advanced(
                p.number(
                    "CANDIDATES",
                    tr("Most candidates per group"),
                    tr("Buildings with a probability under 0.1% are never listed."),
                    10,
                    minimum=1,
                    integer=True,
                ),
                *observed.fields(
                    "WEIGHT", "AZIMUTH_ERROR", "POSITION_ERROR", "FOV", "DISTANCE", "TIME"
                ),
                *observed.north(),
                subjects.kind(),
                observed.user_cap(),
                *subjects.settings("SIGMA_AZIMUTH", "SIGMA_POSITION", "MAX_DISTANCE"),
            ),
            p.sink(
                "OUTPUT",
                tr("Candidate buildings"),
                tr("Each group's likely buildings, with their attributes, probability and rank."),
                p.POLYGONS,
            ),
            observed.rejected(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.locate.buildings import match_buildings
        from ...core.results.table import texts
        from ..inputs.layers import Layer
        from ..inputs.observations import read_observations
        from ..outputs.sinks import copy_rows
        from ..styles.subjects import candidates_style

        job, layer = call.job, Layer(call, "BUILDINGS")
        layer.transform()  # refuses a layer without a CRS before the long work
        read = read_observations(call, job.part(0, 0.1))
        read.write_rejected(call, job.part(0.1, 0.1))
        if not call.is_set("OUTPUT"):
            return
        rows, buildings = layer.read_geometries([], job.part(0.1, 0.3))
        matches = match_buildings(
            read.observations,
            buildings,
            subjects.read_settings(call),
            occlusion=call.flag("OCCLUSION"),
            candidates=call.integer("CANDIDATES"),
            user_cap=call.integer("USER_CAP"),
            job=job.part(0.3, 0.9),
        )

        columns = {
            "group": texts(read.observations.group_names)[matches.group],
            "probability": matches.probability,
            "rank": matches.rank,
            "p_none": matches.probability_none,
            "status": texts(matches.status),
            "reason": texts(matches.reason),
        }
        shapes, crs = buildings[matches.building], read.rows.layer.crs
        copy_rows(
            call,
            "OUTPUT",
            rows,
            matches.building,
            columns,
            shapes,
            "MultiPolygon",
            crs=crs,
            style=candidates_style,
            job=job.part(0.9, 1),
        )
