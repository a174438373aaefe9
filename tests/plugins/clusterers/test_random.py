from dataclasses import replace

import numpy as np

from dragoman_plugins.clusterers.random import Random


def test_balanced_and_seeded(context):
    runs = [Random().cluster(np.empty((23, 0)), 5, replace(context, seed=s)) for s in (1, 1, 2)]
    assert sorted(np.bincount(runs[0])) == [4, 4, 5, 5, 5]
    assert runs[0].tolist() == runs[1].tolist() != runs[2].tolist()
