import pytest


@pytest.fixture(scope="module", autouse=True)
def one_training_thread():
    """On tiny models, more threads only wait for one another."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield
