"""Weights the sub-domains by how well their LMs have predicted the dialog."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dragoman.arrays import Floats, softmax
from dragoman.interfaces import LM, EncodedTurn, ExpertScorer, Speaker, Training
from dragoman.live import Unadapted
from dragoman.ngram import Query
from dragoman_plugins.options import check_between
from dragoman_plugins.policies.bayes import bayes_scorer, log_likelihoods
from dragoman_plugins.policies.gating.gated import Part


@dataclass
class Likelihood(Part):
    """Sub-domains at several K at once, weighted by their LMs' likelihood, word by word."""

    fork_safe = True

    scales: list[int] = field(default_factory=lambda: [1, 8])  # multiples of k
    decay: float = 0.8  # what is left of the evidence after each new turn
    sharpness: float = 0.4  # the power of an earlier turn's likelihood

    def __post_init__(self) -> None:
        check_between(0, 1, decay=self.decay, sharpness=self.sharpness)
        if not self.scales or min(self.scales) < 1:
            raise ValueError(f"scales must be one or more numbers from 1, not {self.scales}")

    def experts(self, training: Training) -> LikelihoodExperts:
        ks = [training.k * scale for scale in self.scales]
        return LikelihoodExperts(
            training.background,
            training.lang,
            [training.subdomain_bank(k) for k in ks],
            [np.log(training.subdomains(k).prior + 1e-12) for k in ks],
            self.scales.index(1) if 1 in self.scales else None,
            self.decay,
            self.sharpness,
        )


@dataclass
class LikelihoodExperts(Unadapted, tag="likelihood_experts"):
    """An expert for each bank. The state is their decayed log-likelihoods, or at first None."""

    lang: str
    banks: list[LM]
    log_priors: list[Floats]
    main: int | None  # the bank whose members are the model's sub-domains
    decay: float
    sharpness: float

    def observe(self, state: list[Floats] | None, said: EncodedTurn) -> list[Floats] | None:
        if self.lang not in said.sentences:
            return state
        query = Query.sentences(said.sentences[self.lang])
        new = [
            self.sharpness * log_likelihoods(bank, self.background, query) for bank in self.banks
        ]
        return [self.decay * a + b for a, b in zip(state, new, strict=True)] if state else new

    def expert_scorer(self, state: list[Floats] | None, speaker: Speaker) -> ExpertScorer:
        priors = [self._weights(state, bank) for bank in range(len(self.banks))]
        return bayes_scorer(self.banks, self.background, priors)

    def weights(self, state: list[Floats] | None) -> Floats | None:
        return self._weights(state, self.main) if state and self.main is not None else None

    def _weights(self, state: list[Floats] | None, bank: int) -> Floats:
        return softmax(self.log_priors[bank] + (state[bank] if state else 0))
