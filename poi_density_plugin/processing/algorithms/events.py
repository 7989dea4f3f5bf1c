from __future__ import annotations

from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed


class Events(Algorithm):
    NAME = "events"
    GROUP = "bearings"
    TAGS = "bearing,azimuth,time,temporal,festival,burst,recurring,photos,poi"

    def displayName(self) -> str:
        return tr("Find events")

    def shortHelpString(self) -> str:
        return tr(
            "Finds subjects that draw attention only for a while, with their dates, place and "
            "strength, and says whether they recur.\n"
            "Each place is compared with its own usual share of the city's photos, so landmarks "
            "and busy weekends are not events. Without bearings, an event is placed at its crowd. "
            "The outputs play in the Temporal Controller."
        )

    def declare(self) -> list[p.Parameter]:
        azimuth, time, *others = observed.fields("AZIMUTH", "TIME", "USER", "TAGS")
        time.setFlags(time.flags() & ~p.Parameter.Flag.FlagOptional)
        return [
            observed.points(),
            azimuth,
            time,
            *others,
            *p.advanced(
                p.number(
                    "WINDOW",
                    tr("Step of time (days)"),
                    tr(
                        "An event lasts any number of steps, and a person counts once in each. If "
                        "unset: a day, or an hour where the layer spans under two weeks."
                    ),
                ),
                *observed.fields("WEIGHT", "AZIMUTH_ERROR", "POSITION_ERROR", "FOV", "DISTANCE"),
                *observed.north(),
            ),
            p.sink(
                "ESTIMATES",
                tr("Events"),
                tr("One point per event, with its start, end, strength and recurrence."),
                p.POINTS,
            ),
            p.sink(
                "FOOTPRINTS",
                tr("Event footprints"),
                tr("The ground that each event's subject covers, with its start and end."),
                p.POLYGONS,
            ),
            observed.rejected(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.discover.events import find_events
        from ..inputs.observations import read_observations
        from ..subjects.discovery_outputs import write_events

        job = call.job
        read = read_observations(
            call, job.part(0, 0.2), needs_azimuth=False, likes_azimuth=True, needs_time=True
        )
        found = find_events(
            read.observations,
            call.number("WINDOW"),
            footprints=call.is_set("FOOTPRINTS"),
            job=job.part(0.2, 0.9),
        )
        write_events(call, found, read.rows, job.part(0.9, 0.97))
        read.write_rejected(call, job.part(0.97, 1))
