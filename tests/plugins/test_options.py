from math import nan

import pytest

from dragoman_plugins.options import check_at_least, check_between


@pytest.mark.parametrize("value", [-0.5, nan])
def test_a_value_below_the_range_is_named(value):
    with pytest.raises(ValueError, match=f"pause must be at least 0, not {value}"):
        check_at_least(0, rounds=0, dimensions=None, pause=value)


@pytest.mark.parametrize("value", [-0.5, 1.5, nan])
def test_a_value_outside_the_range_is_named(value):
    with pytest.raises(ValueError, match=f"decay must be from 0 to 1, not {value}"):
        check_between(0, 1, low=0, high=1, weight=None, decay=value)
