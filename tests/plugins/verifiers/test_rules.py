import pytest

from dragoman.verification import Mismatch
from dragoman_plugins.verifiers.rules import Rules


def test_the_risk_above_which_a_translation_is_doubted_is_an_option():
    if not Rules().encoder_for("en", "de"):
        pytest.skip("the check's encoder cannot be loaded")
    pair = "Where does it hurt?", "Wo tut es weh?", "en", "de"
    assert Rules().verify(*pair) == []
    assert Rules(max_risk=-100).verify(*pair) == [Mismatch("meaning")]
