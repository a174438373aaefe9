from dragoman_chargrams import Chargrams

from dragoman.testing import FeaturizerSuite


class TestChargrams(FeaturizerSuite):
    plugin = Chargrams()
