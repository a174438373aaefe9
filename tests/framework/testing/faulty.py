"""Sound plugins of every kind, each with faults that its option `fault` turns on."""

import random
import zlib
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import scipy
from numpy.random import default_rng

from dragoman.arrays import dense, softmax, unit_rows
from dragoman.data import Audio, Hypothesis, Utterance
from dragoman.errors import UnsupportedLanguage
from dragoman.files import read_lines
from dragoman.interfaces import Clusters
from dragoman.live import Unadapted
from dragoman.ngram.text import BOS, EOS, UNK
from dragoman.placement import LinearPlacer
from dragoman.stored import Stored


@dataclass
class Faulty:
    """Sound, unless `fault` names one."""

    fault: str = ""


@dataclass
class Clusterer(Faulty):
    """Soft clusters around random items."""

    takes = "vectors"

    def __post_init__(self):
        self.calls = 0

    def cluster(self, data, k, context):
        n, fault = data.shape[0], self.fault
        self.calls += 1
        if fault == "seeds the global generator":
            np.random.seed(context.seed)
        choose = {
            "unseeded": lambda: np.random.default_rng().permutation(n),
            "global numpy": lambda: np.random.permutation(n),
            "seeds the global generator": lambda: np.random.permutation(n),
            "global random": lambda: random.sample(range(n), n),
            "counts its calls": lambda: default_rng([context.seed, self.calls]).permutation(n),
            "fixed seed": lambda: np.random.default_rng(7).permutation(n),
            "fixed seed, imported by name": lambda: default_rng(7).permutation(n),
            "fixed RandomState": lambda: np.random.RandomState(7).permutation(n),
            "fixed Random": lambda: random.Random(7).sample(range(n), n),
            "deterministic": lambda: np.arange(n),
        }.get(fault, lambda: default_rng(context.seed).permutation(n))
        if fault == "fixed in scikit-learn":
            from sklearn.cluster import KMeans

            return KMeans(k, random_state=7).fit_predict(data)
        rows = data if fault == "dense only" else dense(data)
        if fault == "divides by norms":
            rows = rows / np.sqrt((rows * rows).sum(axis=1, keepdims=True))
        if fault == "centres in place":
            rows -= rows.mean(axis=0)
        if fault == "needs distinct points":
            default_rng(0).choice(np.unique(rows, axis=0), min(k, 3), replace=False)
        if fault == "needs k < n":
            np.argpartition(rows[:, 0], k)
        means = np.ascontiguousarray(rows[choose()[:k]].T)
        memberships = (np.exp if fault == "unnormalised" else softmax)(rows @ means)
        if fault == "float labels":
            return memberships.argmax(axis=1) * 1.0
        placer = Bare(means) if fault == "bare placer" else LinearPlacer(means, np.zeros(k))
        return Clusters(memberships, placer)


@dataclass
class Bare:
    means: np.ndarray

    def logits(self, vectors):
        return vectors @ self.means


@dataclass
class Hashed(Stored, tag="faulty.hashed"):
    fault: str
    weights: dict

    def encode(self, texts):
        code = hash if self.fault == "hash" else lambda word: zlib.crc32(word.encode())
        rows = np.zeros((len(texts), 64))
        for row, text in zip(rows, texts, strict=True):
            for word in text.split():
                key = len(word) if self.fault == "int keys" else str(len(word))
                row[code(word) % 64] += self.weights.get(key, 1)
        if self.fault == "weighs by the batch":
            rows /= 1 + rows.sum(axis=0)
        if self.fault == "divides by length":
            rows /= rows.sum(axis=1, keepdims=True)
        if self.fault == "attribute":
            rows *= self.scale
        return scipy.sparse.csr_matrix(rows) if self.fault == "csr_matrix" else rows


@dataclass
class Untagged(Hashed):
    pass


@dataclass
class Usurper(Hashed, tag="placer"):
    pass


@dataclass
class Featurizer(Faulty):
    """Hashed words."""

    gives = "vectors"

    def fit(self, texts, context):
        cls = {"untagged": Untagged, "taken tag": Usurper}.get(self.fault, Hashed)
        if self.fault == "defined late":

            @dataclass
            class Late(Hashed, tag="faulty.late"):
                pass

            cls = Late
        encoder = cls(self.fault, {3: 0.5} if self.fault == "int keys" else {"3": 0.5})
        encoder.scale = 2
        return encoder


@dataclass
class Distance(Faulty):
    """Manhattan distance."""

    takes = "vectors"

    def table(self, features):
        rows = dense(features)
        steps = rows[:, None] - rows
        table = (np.maximum(steps, 0) if self.fault == "one-sided" else abs(steps)).sum(axis=2)
        if self.fault == "similarities":
            return np.exp(-table) * (1 - np.eye(len(table)))
        return table * (2 if self.fault == "sparse differs" and rows is not features else 1)


@dataclass
class Unigrams(Stored, tag="faulty.unigrams"):
    fault: str
    table: np.ndarray

    @property
    def size(self):
        return self.table.shape[1]

    def members(self, query):
        table, known = self.table, len(self.table) - 1
        if self.fault == "peeks":
            table = table * (1 + np.isin(np.arange(len(table)), query.tokens))[:, None]
            table = table / table.sum(axis=0)
        beyond = UNK if self.fault == "new words count as unknown" else known
        return table[np.where(query.words < known, query.words, beyond)]


@dataclass
class LM(Faulty):
    """Unigrams, with the base as a prior."""

    order: int = 1

    def build(self, text, memberships, base):
        counts = np.zeros((len(base) + 1, memberships.shape[1]))
        np.add.at(counts, text.tokens, np.repeat(dense(memberships), np.diff(text.starts), axis=0))
        counts[BOS] *= self.fault == "predicts <s>"
        seen = counts.sum(axis=0)
        counts[:-1] += base[:, None] * (self.fault != "unsmoothed")
        total = counts.sum(axis=0)
        if self.fault == "forgets the prior's mass":
            total = np.maximum(seen, 1)
        return Unigrams(self.fault, counts / total)


@dataclass
class Recalling(Unadapted, tag="faulty.recalling"):
    """The background, and a unigram model of the words recalled."""

    fault: str
    known: int
    recalled: list = field(default_factory=list)

    def start(self):
        if self.fault == "keeps the dialog in the adapter":
            self.recalled = []
        return []

    def observe(self, state, said):
        words = [int(word) for word in said.sentences.get("en", []) if word != BOS]
        if self.fault == "needs its language":
            words = said.sentences["en"][1:].tolist()
        if self.fault == "changes the state":
            state += words
            return state
        if self.fault in ("keeps the dialog in the adapter", "learns across dialogs"):
            self.recalled += words
        return state + words

    def weights(self, state):
        return np.ones(3) if self.fault == "unnormalised weights" else None

    def scorer(self, state, speaker):
        scored = []

        def score(query):
            answers = np.empty(len(query))
            for at in np.unique(query.at):
                words = [EOS, *state, *self.recalled, *scored, *self._peek(query, at)]
                counts = np.bincount(words, minlength=self.known + 99)
                counts[BOS] = 0
                total = counts.sum()
                if self.fault == "drops new words":
                    counts[self.known :] = 0
                answers[query.at == at] = counts[query.words[query.at == at]] / total
            if self.fault == "remembers queries":
                scored.extend(query.words)
            if self.fault == "strangers" and speaker.name == "someone new":
                answers /= 2
            # So light a weight shows that the checks are keen.
            return 0.98 * self.background.members(query)[:, 0] + 0.02 * answers

        return score

    def _peek(self, query, at):
        start = np.flatnonzero(np.isin(query.tokens[: at + 1], [BOS, EOS]))[-1]
        return {
            "later words": query.tokens[start:],
            "earlier sentences": query.tokens[: at + 1],
            "the words asked for": query.words,
        }.get(self.fault, query.tokens[start : at + 1])


@dataclass
class Policy(Faulty):
    """A unigram cache."""

    def tune(self, folds):
        steps = [step for fold in folds for dialog in fold.dialogs for step in dialog]
        held_out = [int(w) for s in steps if s.sentence is not None for w in s.sentence[1:]]
        if self.fault == "needs folds":
            return [EOS] * len(folds[0].held_out)
        if self.fault == "keeps held-out words aside":
            self.aside = held_out
        return held_out if self.fault == "keeps held-out words" else []

    def fit(self, training, settings):
        if self.fault == "keeps a set":
            return Recalling(training.background, self.fault, len(training.text.vocabulary), {3})
        if self.fault == "changes the background":
            training.background.base[UNK] *= 0.5
        recalled = list(getattr(self, "aside", settings))
        if self.fault == "fixed seed":
            recalled = default_rng(7).integers(3, 20, 9).tolist()
        return Recalling(training.background, self.fault, len(training.text.vocabulary), recalled)


@dataclass
class Overlap(Stored, tag="faulty.overlap"):
    fault: str
    words: list

    def scores(self, texts):
        rows = [[len({*text.split()} & {*words}) for words in self.words] for text in texts]
        scores = np.array(rows, float) * (-1 if self.fault == "distances" else 1)
        return unit_rows(scores.T).T if self.fault == "scales by the batch" else scores


@dataclass
class Classifier(Faulty):
    """Shared words."""

    def fit(self, examples):
        k = examples.concepts.max() + 1 if self.fault == "counts concepts itself" else examples.k
        texts = np.array(examples.texts)
        return Overlap(
            self.fault, [" ".join(texts[examples.concepts == c]).split() for c in range(k)]
        )


@dataclass
class Tokenizer(Faulty, Stored, tag="faulty.tokenizer"):
    """Splits at white space."""

    def __call__(self, text):
        if self.fault == "by a set":
            return list(set(text.split()))
        return text.split(" " if self.fault == "splits at spaces" else None)


@dataclass
class Reader(Faulty):
    """An utterance a line."""

    suffixes = (".lines",)

    def utterances(self, path):
        if self.fault == "opens the file itself":
            texts = path.read_text().splitlines()
        elif self.fault == "gives nothing" and not (path.exists() and path.stat().st_size):
            texts = []
        else:
            texts = [text for _, text in read_lines(path)]
        ids = texts if self.fault == "ids repeat" else map(str, range(len(texts)))
        return list(map(Utterance, ids, texts))


@dataclass
class Translator(Faulty):
    """Rotates the words."""

    def nbest(self, texts, source, target, n):
        if target != "de":
            raise (KeyError if self.fault == "KeyError" else UnsupportedLanguage)(target)
        if self.fault == "sorts the batch":
            texts = sorted(texts, reverse=True)
        sign, n = 1 if self.fault == "costs" else -1, 9 if self.fault == "ignores n" else n
        return [
            [Hypothesis(" ".join(w[i:] + w[:i]), sign * i) for i in range(min(n, len(w)))]
            for w in map(str.split, texts)
        ]


@dataclass
class Recognizer(Faulty):
    """Hears the pitch of a tone."""

    def listen(self, audio, lang):
        if self.fault == "scales in place":
            audio.samples[:] *= 2
        rate = 16_000 if self.fault == "assumes a rate" else audio.rate
        pitch = np.abs(np.fft.rfft(audio.samples)).argmax() * rate / len(audio.samples)
        return np.array([pitch])

    def decode(self, heard, fusion):
        found = [Hypothesis(f"{heard[0]:.0f} hertz", 0.0)]
        if fusion and self.fault == "decodes in place":
            heard += 1
        return found


@dataclass
class Synthesizer(Faulty):
    """A tone, as long as the text."""

    def voices(self, lang):
        return ["low", "high"] if lang == "en" else []

    def speak(self, text, lang, voice=None):
        if not self.voices(lang) and self.fault != "speaks any language":
            raise UnsupportedLanguage(lang)
        voice = voice or self.voices("en")[self.fault == "another default"]
        tone = np.sin(np.arange(800 * len(text)) * {"low": 0.1, "high": 0.2}[voice])
        return Audio(tone * (32767 if self.fault == "16-bit" else 0.5), 16_000)


@dataclass
class HoldsACounter(Distance):
    """An option that no config can hold."""

    counts: Counter | set = field(default_factory=set)


@dataclass
class OneSuffix(Reader):
    """A string, where a tuple was meant."""

    suffixes = ".lines"


@dataclass
class Undocumented(Distance):
    pass
