import pytest

from dragoman.errors import DragomanError
from dragoman.extras import require


def test_a_missing_library_names_its_extra():
    with pytest.raises(DragomanError, match=r'pip install "\.\[mt\]"'):
        require("no_such_library", "mt")
