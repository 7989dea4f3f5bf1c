from __future__ import annotations

from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..tourist import parameters as tagged


class TagClusters(Algorithm):
    NAME = "tagclusters"
    GROUP = "tourist"
    TAGS = "landmark,poi,cluster,k-means,tf-idf,flickr,keywords,hashtags,photos"

    def displayName(self) -> str:
        return tr("Find landmarks from tags")

    def shortHelpString(self) -> str:
        return tr(
            "Finds, names and ranks the places that many people photograph and tag alike. Tags "
            "that are used all over town, such as its name or a camera brand, name nothing.\n"
            "No bearings are needed. Where the layer has them, each landmark is put on its "
            "subject rather than where the photographers stood."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            *tagged.photos(),
            *tagged.advanced(),
            p.sink("OUTPUT", tr("Landmarks"), tr("A point for each, best first."), p.POINTS),
            tagged.viewpoints(),
            p.sink(
                "MEMBERS",
                tr("Photos of the landmarks"),
                tr("The rows that belong to a landmark, with its group and importance."),
                p.POINTS,
                usual=False,
            ),
            observed.rejected(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.results.table import texts
        from ...core.tourist.viewpoints import find_viewpoints
        from ..styles.landmarks import landmarks_style
        from ..tourist import landmark_layers as layers

        job = call.job
        read, landmarks = layers.read_landmarks(call, job.part(0, 0.7))
        labels = {"label": texts(layers.read_labels(call, read, landmarks, job.part(0.7, 0.75)))}
        layers.write_landmarks(call, read, landmarks, labels, landmarks_style, job.part(0.75, 0.77))
        if call.is_set("VIEWPOINTS"):
            steps = job.part(0.77, 0.82).steps(landmarks)
            viewpoints = [find_viewpoints(landmark, read.observations) for landmark in steps]
            layers.write_viewpoints(call, read, landmarks, viewpoints, job.part(0.82, 0.82))
        layers.write_members(call, read, landmarks, job.part(0.82, 1))
