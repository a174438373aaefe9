"""Plugins for a made-up service. Like many clients, they quote a key that the service refuses."""

import os
from dataclasses import dataclass, field

import numpy as np

from dragoman import hookimpl
from dragoman.data import Hypothesis
from dragoman.stored import Stored


def call(key):
    if not key.startswith("good"):
        raise PermissionError(f"401 for {key!r}")


@dataclass
class Remote:
    """A translator behind a key."""

    api_key: str | None = None
    account: str = field(default="", metadata={"secret": True})
    pin: int = field(default=0, metadata={"secret": True})
    glossary_key: str = field(default="general", metadata={"secret": False})
    password: str = field(default_factory=lambda: os.environ.get("ACME_PASSWORD", ""))
    headers: dict[str, str] = field(default_factory=dict)
    url: str = "service"
    max_tokens: int = 64

    def __post_init__(self):
        if self.api_key and self.api_key.startswith("malformed"):
            raise ValueError(f"cannot use {self}")

    def nbest(self, texts, source, target, n):
        call(self.api_key or "")
        return [[Hypothesis("Guten Morgen.", 0.0)] for _ in texts]


@dataclass
class Encoder(Stored, tag="acme.encoder"):
    header: str
    words: list[str]

    def encode(self, texts):
        call(self.header.removeprefix("Bearer "))
        return np.array([[float(word in text) for word in self.words] for text in texts])


@dataclass
class Vectors:
    """A featurizer whose stored encoder needs the key too."""

    gives = "vectors"
    token: str

    def fit(self, texts, context):
        return Encoder(f"Bearer {self.token}", sorted({w for text in texts for w in text.split()}))


@hookimpl
def register_translator(register):
    register("remote", Remote)


@hookimpl
def register_featurizer(register):
    register("vectors", Vectors)
