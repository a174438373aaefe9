"""A policy that is tuned and fitted on the sample dialogs."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from dragoman.adaptation.training import HeldOutFold, TrainingSet, TrainingSide
from dragoman.arrays import Floats
from dragoman.data import Dialog, Turn
from dragoman.interfaces import HeldOutTurn, Weights
from dragoman.live import Unadapted, replay
from dragoman.live.encoding import TurnEncoder
from dragoman.live.fusion import LMFusion
from dragoman.live.roles import Roles
from dragoman.live.turn_scorer import TurnScorer
from dragoman.ngram.bigrams import Bigrams
from dragoman.testing import samples

# Two words with the same counts and contexts in training. The held-out dialogs use only one.
TWINS = "amber", "umber"

ODD_DIALOG = Dialog(
    "odd",
    (
        Turn("my zebra needs a towel", "guest", "en"),
        Turn("", "clerk", "en"),
        Turn("the zebra and the quokka", "a stranger", "en"),
        Turn("esaelp tekcit", None, "xx"),
        Turn("zebra please", None, "en", "esaelp arbez"),
    ),
)


def training_set(seed: int = 0) -> TrainingSide:
    dialogs = samples.dialogs(18, 0)
    dialogs[:3] = [_with_names(dialog, *TWINS) for dialog in dialogs[:3]]
    dialogs[3:6] = [_with_names(dialog, *TWINS[::-1]) for dialog in samples.dialogs(3, 0)]
    whole = TrainingSet(dialogs, ["en", "xx"], samples.pipeline(seed), Roles.fit(dialogs))
    whole.k = len(samples.TOPICS)
    return whole.sides["en"]


def background_fusion(training: TrainingSide, weights: Weights) -> LMFusion:
    """Give the first turn's fusion with the unadapted LM."""
    encoder, text = TurnEncoder(training.whole.lexicon), training.text
    scorer = Unadapted(training.background).scorer(None, encoder.speaker(None))
    seen = text.ngrams(training.order)[0]
    bigrams = cache(partial(Bigrams.of, training.background.members, len(text.vocabulary), seen))
    return LMFusion(TurnScorer(scorer, encoder, "en", bigrams), encoder.lexicon.tokenizer, weights)


class TunedPolicy:
    def __init__(self, policy: Any, seed: int = 0, twin: str = TWINS[0]) -> None:
        self.policy, self.training = policy, training_set(seed)
        self.settings = policy.tune([HeldOutFold(self.training, _held_out(twin))])

    def adapter(self) -> Any:
        return self.policy.fit(self.training, self.settings)

    def steps(self, dialog: Dialog) -> list[HeldOutTurn]:
        return HeldOutFold(self.training, [dialog]).dialogs[0]

    def scores(self, adapter: Any, dialog: Dialog) -> list[Floats]:
        """Return each turn's probabilities, word by word."""
        turns = replay(adapter, self.steps(dialog))
        return [adapter.scorer(state, speaker)(query) for state, speaker, query in turns]

    def twin_scores(self) -> Floats:
        """Return the first twin's probability in four contexts.

        A leak into unigrams shows best in a turn of its own, and a leak into longer n-grams at the
        ends of held-out dialogs.
        """
        alone = Dialog("alone", (Turn(TWINS[0], "guest", "en"),))
        adapter, dialogs = self.adapter(), [alone, *_held_out(TWINS[0])[:3]]
        return np.array([self.scores(adapter, dialog)[-1][-2] for dialog in dialogs])


def _held_out(twin: str) -> list[Dialog]:
    return [_with_names(dialog, twin) for dialog in samples.dialogs(9, 1)]


def _with_names(dialog: Dialog, *names: str) -> Dialog:
    """Return the dialog with a further turn for each of these names."""
    turns = (Turn(f"my name is {name}", "guest", "en") for name in names)
    return replace(dialog, id="-".join([dialog.id, *names]), turns=(*dialog.turns, *turns))
