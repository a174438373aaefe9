"""The default policy: a mixture of other policies."""

from dataclasses import asdict, dataclass, field
from typing import Any

from dragoman.registry import build
from dragoman_plugins.policies.cache import Cache
from dragoman_plugins.policies.gating.gated import Gated
from dragoman_plugins.policies.likelihood import Likelihood
from dragoman_plugins.policies.speaker import SpeakerRole
from dragoman_plugins.policies.turns import Turns


def _usual_parts() -> dict[str, Any]:
    parts: dict[str, Any] = {
        "likelihood": Likelihood(),
        "turns": Turns(),
        "speaker": SpeakerRole(),
        "cache": Cache(),
    }
    return {name: {"name": name, **asdict(part)} for name, part in parts.items()}


@dataclass
class Mixture(Gated):
    """Any policies, mixed with the background at weights that depend on the context."""

    fork_safe = True

    parts: dict[str, Any] = field(default_factory=_usual_parts)  # null leaves one out

    def __post_init__(self) -> None:
        parts = {name: part for name, part in self.parts.items() if part is not None}
        if not all(isinstance(part, dict) for part in parts.values()):
            raise ValueError("each part is a policy's config, such as {name: posterior}, or null")
        self._policies = {name: build("policy", part) for name, part in parts.items()}

    def policies(self) -> dict[str, Any]:
        return self._policies
