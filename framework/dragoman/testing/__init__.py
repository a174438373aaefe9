"""A conformance suite for each kind of plugin. Subclass one in a file that pytest collects:

class TestMine(ClustererSuite):
    plugin = Mine()
"""

from dragoman.testing.classifier import ClassifierSuite
from dragoman.testing.clusterer import ClustererSuite
from dragoman.testing.distance import DistanceSuite
from dragoman.testing.external_lm import ExternalLMSuite
from dragoman.testing.feature import FeatureSuite
from dragoman.testing.featurizer import FeaturizerSuite
from dragoman.testing.lm import LMSuite
from dragoman.testing.policy import PolicySuite
from dragoman.testing.reader import ReaderSuite
from dragoman.testing.recognizer import RecognizerSuite
from dragoman.testing.rescorer import RescorerSuite
from dragoman.testing.stage import StageSuite
from dragoman.testing.synthesizer import SynthesizerSuite
from dragoman.testing.tokenizer import TokenizerSuite
from dragoman.testing.translator import TranslatorSuite
from dragoman.testing.verifier import VerifierSuite

if not __debug__:
    raise ImportError("The suites are made of assertions, which python -O leaves out.")

__all__ = [
    "ClassifierSuite",
    "ClustererSuite",
    "DistanceSuite",
    "ExternalLMSuite",
    "FeatureSuite",
    "FeaturizerSuite",
    "LMSuite",
    "PolicySuite",
    "ReaderSuite",
    "RecognizerSuite",
    "RescorerSuite",
    "StageSuite",
    "SynthesizerSuite",
    "TokenizerSuite",
    "TranslatorSuite",
    "VerifierSuite",
]
