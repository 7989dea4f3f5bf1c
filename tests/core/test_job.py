import threading

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.errors import Cancelled
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.job import SERIAL_JOB, Job, LoggedProgress
from poi_density_plugin.core.locate.run import locate

METHODS = ["adaptive", "sightline-density"]


@pytest.fixture(scope="module")
def seen():
    subjects = shapely.points(np.arange(6) / 10, 50)
    return simulate(subjects, [5, 5, 12, 30, 200, 2500]).observations


def fingerprint(located):
    return [
        (each.longitude, each.latitude, each.footprint.wkb, each.density[-1].values().tobytes())
        for each in located.locations
    ]


@pytest.mark.parametrize("method", METHODS)
def test_threads_give_one_threads_results_and_progress_only_rises(seen, method):
    class Watched(LoggedProgress):
        def report(self, fraction):
            fractions.append(fraction)

    fractions = []
    threaded = locate(seen, method, job=Job(Watched(), threads=3))
    assert fingerprint(threaded) == fingerprint(locate(seen, method, job=SERIAL_JOB))
    assert len(fractions) > 5
    assert np.diff([0, *fractions, 1]).min() > -1e-9


def test_a_dask_cluster_gives_the_same_results(seen):
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 1}
    with Client(**local) as client:
        for method in METHODS:
            spread = locate(seen, method, job=Job(executor=client.get_executor(pure=False)))
            # Another process may round differently: these agree to a tenth of a millimetre.
            for there, here in zip(spread.locations, locate(seen, method).locations):
                assert abs(there.longitude - here.longitude) < 1e-9
                assert abs(there.latitude - here.latitude) < 1e-9
                assert there.footprint.hausdorff_distance(here.footprint) < 1e-9
                assert abs(there.density[-1].values() - here.density[-1].values()).max() < 1e-5


def test_a_cancel_does_not_wait_for_the_workers():
    started, release = threading.Event(), threading.Event()

    class OnceStarted(LoggedProgress):
        is_cancelled = staticmethod(started.is_set)

    def work(item):
        started.set()
        release.wait()

    with pytest.raises(Cancelled):
        list(Job(OnceStarted(), threads=2).map(work, range(100)))
    release.set()
