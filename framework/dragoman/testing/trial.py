"""A policy, tuned and fitted on the sample dialogs, and a dialog for it to follow."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Dialog, Turn
from dragoman.live import Step, replay
from dragoman.roles import Roles
from dragoman.testing import samples
from dragoman.training import Fold, Training, TrainingSet

# Two words that training treats alike. Only the held-out dialogs prefer one of them.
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


def training_set(seed: int = 0) -> Training:
    dialogs = samples.dialogs(18, 0)
    dialogs[:3] = [_saying(dialog, *TWINS) for dialog in dialogs[:3]]
    dialogs[3:6] = [_saying(dialog, *TWINS[::-1]) for dialog in samples.dialogs(3, 0)]  # mirrored
    whole = TrainingSet(dialogs, ["en", "xx"], samples.pipeline(seed), Roles.fit(dialogs))
    whole.k = len(samples.TOPICS)
    return whole.sides["en"]


class Trial:
    def __init__(self, policy: Any, seed: int = 0, twin: str = TWINS[0]) -> None:
        self.policy, self.training = policy, training_set(seed)
        self.settings = policy.tune([Fold(self.training, _held_out(twin))])

    def adapter(self) -> Any:
        return self.policy.fit(self.training, self.settings)

    def steps(self, dialog: Dialog) -> list[Step]:
        return Fold(self.training, [dialog]).dialogs[0]

    def scores(self, adapter: Any, dialog: Dialog) -> list[Floats]:
        """Each turn's probabilities, word by word."""
        turns = replay(adapter, self.steps(dialog))
        return [adapter.scorer(state, speaker)(query) for state, speaker, query in turns]

    def twin_scores(self) -> Floats:
        """The first twin's probability as a turn of its own, where a unigram would tell most, and
        at the ends of held-out dialogs, where longer memories would.
        """
        alone = Dialog("alone", (Turn(TWINS[0], "guest", "en"),))
        adapter, dialogs = self.adapter(), [alone, *_held_out(TWINS[0])[:3]]
        return np.array([self.scores(adapter, dialog)[-1][-2] for dialog in dialogs])


def _held_out(twin: str) -> list[Dialog]:
    return [_saying(dialog, twin) for dialog in samples.dialogs(9, 1)]


def _saying(dialog: Dialog, *names: str) -> Dialog:
    """With a further turn for each of these names."""
    turns = (Turn(f"my name is {name}", "guest", "en") for name in names)
    return replace(dialog, id="-".join([dialog.id, *names]), turns=(*dialog.turns, *turns))
