"""An LM for each speaker role."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from dragoman.arrays import one_hot
from dragoman.interfaces import LM
from dragoman.live import Unadapted
from dragoman.roles import Speaker
from dragoman_plugins.policies.bayes import advise
from dragoman_plugins.policies.experts import Adviser
from dragoman_plugins.policies.gated import Part

if TYPE_CHECKING:
    from dragoman.training import Training


@dataclass
class SpeakerRole(Part):
    """An LM for each role, such as agent and customer. An unknown speaker's role is inferred."""

    def experts(self, training: Training) -> RoleExperts:
        memberships = one_hot(training.role_of, len(training.whole.roles.keys))
        return RoleExperts(training.background, training.bank(memberships))


@dataclass
class RoleExperts(Unadapted, tag="role_experts"):
    bank: LM

    def adviser(self, state: None, speaker: Speaker) -> Adviser:
        return partial(advise, self.bank, self.background, speaker.roles)
