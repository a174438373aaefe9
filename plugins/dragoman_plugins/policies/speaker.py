"""An LM for each speaker role."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from dragoman.arrays import one_hot
from dragoman.interfaces import LM, ExpertScorer, Speaker, Training
from dragoman.live import Unadapted
from dragoman_plugins.policies.bayes import bayes_mix
from dragoman_plugins.policies.gating.gated import Part


@dataclass
class SpeakerRole(Part):
    """An LM for each role, such as agent and customer. An unknown speaker's role is inferred."""

    fork_safe = True

    def experts(self, training: Training) -> RoleExperts:
        memberships = one_hot(training.role_of, training.n_roles)
        return RoleExperts(training.background, training.bank(memberships))


@dataclass
class RoleExperts(Unadapted, tag="role_experts"):
    bank: LM

    def expert_scorer(self, state: None, speaker: Speaker) -> ExpertScorer:
        return partial(bayes_mix, self.bank, self.background, speaker.roles)
