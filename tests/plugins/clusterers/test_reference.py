from dataclasses import replace

import numpy as np
import pytest

from dragoman.errors import DragomanError
from dragoman_plugins.clusterers.reference import ReferenceLabels


def test_labels_become_clusters_whatever_k_is(context):
    context = replace(context, labels=["pain", None, "diet", "pain"])
    assert ReferenceLabels().cluster(np.empty((4, 0)), 1, context).tolist() == [1, -1, 0, 1]


@pytest.mark.parametrize("labels", [None, [None, None]])
def test_needs_labels(context, labels):
    with pytest.raises(DragomanError, match="needs labels"):
        ReferenceLabels().cluster(np.empty((2, 0)), 1, replace(context, labels=labels))
