"""What each kind of plugin must do.

A plugin is a dataclass whose fields are its options. Whatever it fits, and a model then keeps,
derives from `dragoman.stored.Stored`. `dragoman.testing` checks these contracts.
"""

from dragoman.interfaces.classifier import Classifier, Examples, Ranker
from dragoman.interfaces.clustering import (
    Clusterer,
    Clusters,
    Context,
    Distance,
    Encoder,
    Featurizer,
    Placer,
    TermEncoder,
)
from dragoman.interfaces.corpus import NamedCorpus, Reader, Tokenizer
from dragoman.interfaces.engines import (
    Contextual,
    Decoder,
    DialogContext,
    ExternalLM,
    Pinnable,
    Promptable,
    Recognizer,
    Synthesizer,
    Trainable,
    TrainingCorpus,
    Translator,
)
from dragoman.interfaces.fusion import Fusion, State, Weights, WordScorer
from dragoman.interfaces.lm import LM, LMBuilder, Scorer
from dragoman.interfaces.policy import (
    Ablatable,
    Adapter,
    ExpertOutput,
    ExpertPolicy,
    Experts,
    ExpertScorer,
    Exportable,
    Policy,
    ScoresHeldOut,
    StateTracker,
)
from dragoman.interfaces.rescoring import FittedRescorer, NBestList, Rescorer, RescoringExample
from dragoman.interfaces.training import (
    EncodedTurn,
    Fold,
    HeldOutTurn,
    Speaker,
    Subdomains,
    Training,
)
from dragoman.interfaces.verifier import Verifier

__all__ = [
    "LM",
    "Ablatable",
    "Adapter",
    "Classifier",
    "Clusterer",
    "Clusters",
    "Context",
    "Contextual",
    "Decoder",
    "DialogContext",
    "Distance",
    "EncodedTurn",
    "Encoder",
    "Examples",
    "ExpertOutput",
    "ExpertPolicy",
    "ExpertScorer",
    "Experts",
    "Exportable",
    "ExternalLM",
    "Featurizer",
    "FittedRescorer",
    "Fold",
    "Fusion",
    "HeldOutTurn",
    "LMBuilder",
    "NBestList",
    "NamedCorpus",
    "Pinnable",
    "Placer",
    "Policy",
    "Promptable",
    "Ranker",
    "Reader",
    "Recognizer",
    "Rescorer",
    "RescoringExample",
    "Scorer",
    "ScoresHeldOut",
    "Speaker",
    "State",
    "StateTracker",
    "Subdomains",
    "Synthesizer",
    "TermEncoder",
    "Tokenizer",
    "Trainable",
    "Training",
    "TrainingCorpus",
    "Translator",
    "Verifier",
    "Weights",
    "WordScorer",
]
