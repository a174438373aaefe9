"""Sound plugins of every kind, each with faults that its option `fault` turns on."""

import random
import zlib
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import scipy
from numpy.random import default_rng

from dragoman.arrays import dense, softmax, unit_rows
from dragoman.clustering.placement import LinearPlacer
from dragoman.data import Audio, Hypothesis, Utterance
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.files.text import read_lines
from dragoman.interfaces import Clusters, ExpertOutput
from dragoman.live import Unadapted
from dragoman.meaning import Difference
from dragoman.ngram import BOS, EOS, UNK
from dragoman.stored import Stored
from dragoman.verification import Mismatch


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
            "fixed seed": lambda: default_rng(7).permutation(n),
        }.get(fault, lambda: default_rng(context.seed).permutation(n))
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
        if fault == "labels alone":
            return memberships.argmax(axis=1)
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
        if self.fault == "constant":
            rows[:] = 1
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
class UntaggedUnigrams(Unigrams):
    pass


@dataclass
class LM(Faulty):
    """Unigrams, with the base as a prior."""

    def __post_init__(self):
        self.order = None if self.fault == "no order" else 1

    def build(self, text, memberships, base):
        counts = np.zeros((len(base) + 1, memberships.shape[1]))
        np.add.at(counts, text.tokens, np.repeat(dense(memberships), np.diff(text.starts), axis=0))
        if self.fault == "mixes up its members":
            counts = counts[:, ::-1].copy()
        counts[BOS] *= self.fault == "predicts <s>"
        seen = counts.sum(axis=0)
        counts[:-1] += base[:, None] * (self.fault != "unsmoothed")
        total = counts.sum(axis=0)
        if self.fault == "forgets the prior's mass":
            total = np.maximum(seen, 1)
        table = counts / total
        return (UntaggedUnigrams if self.fault == "untagged" else Unigrams)(self.fault, table)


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

    def expert_scorer(self, state, speaker):
        def score(query):
            found = self.scorer(state, speaker)(query)[:, None]
            signals = np.roll(query.tokens, -(self.fault == "a signal of the next word"))
            signals = signals[query.at] if self.fault == "a signal for each word" else signals
            return ExpertOutput(found / (1 + (self.fault == "half an expert")), signals[:, None])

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

    def experts(self, training):
        return self.fit(training, [])

    def fit(self, training, settings):
        if self.fault == "keeps a set":
            return Recalling(training.background, self.fault, len(training.text.vocabulary), {3})
        if self.fault == "changes the background":
            training.background.base[UNK] *= 0.5
        recalled = list(getattr(self, "aside", settings))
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
        words = [" ".join(texts[examples.concepts == c]).split() for c in range(k)]
        return Overlap(self.fault, list(map(set, words)) if self.fault == "keeps sets" else words)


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

    def __post_init__(self):
        if self.fault == "no dot":
            self.suffixes = ("lines",)

    def utterances(self, path):
        if self.fault == "opens the file itself":
            texts = path.read_text().splitlines()
        elif self.fault == "names no file" and not path.exists():
            raise DragomanError("Something is wrong.")
        else:
            texts = [text for _, text in read_lines(path)]
        ids = texts if self.fault == "ids repeat" else map(str, range(len(texts)))
        return list(map(Utterance, ids, texts))


@dataclass
class Engine(Faulty):
    """The optional methods. All that it learns, sees or loads adds to `bias`."""

    revision: int | None = None
    bias: float = 0.0

    def pin(self, languages):
        return {
            "pins no option": {"commit": 1},
            "pins another model": {"revision": 1, "bias": 1.0},
            "pins anew": {"revision": (self.revision or 0) + 1},
        }.get(self.fault, {"revision": 1})

    def fit(self, corpus):
        if self.fault == "adds to the corpus":
            corpus.train.append(corpus.train[0])
        if self.fault == "fits a table":
            return Hashed("", {})
        if self.fault == "learns nothing":
            return None
        seed = None if self.fault == "fits at random" else corpus.seed
        return replace(self, bias=default_rng(seed).normal())

    def with_context(self, context):
        if self.fault == "needs a speaker":
            context.speaker.lower()
        bound = self if self.fault == "keeps the context" else replace(self)
        bound.bias += len(context.turns)
        return bound


@dataclass
class Translator(Engine, Stored, tag="faulty.translator"):
    """Rotates the words."""

    def nbest(self, texts, source, target, n):
        if target != "de" and self.fault != "any language":
            raise (KeyError if self.fault == "KeyError" else UnsupportedLanguage)(target)
        if self.fault == "sorts the batch":
            texts = sorted(texts, reverse=True)
        sign, n = 1 if self.fault == "costs" else -1, 9 if self.fault == "ignores n" else n
        return [
            [Hypothesis(" ".join(w[i:] + w[:i]), sign * i + self.bias) for i in range(len(w))][:n]
            for w in map(str.split, texts)
        ]


@dataclass
class UntaggedTranslator(Translator):
    """What it fits cannot be stored."""


@dataclass
class ExternalLM(Engine, Stored, tag="faulty.external_lm"):
    """Shorter is likelier."""

    def log_probs(self, texts, lang):
        if lang != "en" and self.fault != "any language":
            raise UnsupportedLanguage(lang)
        lengths = np.array([len(text) for text in texts])
        if self.fault == "normalises over the texts":
            return np.log(softmax(-lengths[None] / 10)[0])
        if self.fault == "log(0)":
            return -np.log(lengths)
        return lengths if self.fault == "costs" else self.bias - lengths


@dataclass
class Verifier(Engine):
    """Compares one number."""

    def verify(self, source, translation, source_lang, target_lang):
        if self.fault == "needs a word":
            source.split()[0]
        wrong = ("two" in source) != ("zwei" in translation)
        if self.fault == "gives a verdict":
            return not wrong
        wrong = {"passes all": False, "refuses all": True}.get(self.fault, wrong)
        return [Mismatch("number")] * wrong

    def differences(self, text, wording, lang):
        differ = {"all the same": False, "all differ": True}.get(self.fault, text != wording)
        return [Difference("number", ())] * differ


@dataclass
class Recognizer(Engine, Stored, tag="faulty.recognizer"):
    """Hears the pitch of a tone."""

    def listen(self, audio, lang):
        if lang != "en" and self.fault != "any language":
            raise UnsupportedLanguage(lang)
        if self.fault == "scales in place":
            audio.samples[:] *= 2
        rate = 16_000 if self.fault == "assumes a rate" else audio.rate
        pitch = np.abs(np.fft.rfft(audio.samples)).argmax() * rate / len(audio.samples)
        return np.array([pitch])

    def decode(self, heard, fusion):
        found = [Hypothesis(f"{heard[0]:.0f} hertz", self.bias)]
        if fusion and self.fault == "decodes in place":
            heard += 1
        return found

    def with_hints(self, hints):
        if self.fault == "keeps its hints":
            self.bias -= 1
        return self


@dataclass
class Rescorer(Faulty, Stored, tag="faulty.rescorer"):
    """Marks down the words that were never said."""

    said: list[str] = field(default_factory=list)

    def fit(self, examples, seed):
        words = {word for each in examples for word in each.nbest.tokens(each.reference)}
        fitted = replace(self, said=sorted(words))
        if self.fault == "needs many lists":
            fitted.said.append(examples[9].reference)
        if self.fault == "loses its words":
            fitted.words, fitted.said = words, []
        return fitted

    def rescore(self, nbest):
        words, found = vars(self).get("words", self.said), []
        vars(self)["calls"] = vars(self).get("calls", 0) + (self.fault == "counts its calls")
        for h in nbest.hypotheses:
            tokens = nbest.tokens(h.text)
            score = h.score - 9 * sum(word not in words for word in tokens) + vars(self)["calls"]
            if self.fault == "drops empty texts" and not tokens:
                continue
            found.append(Hypothesis(h.text, -score if self.fault == "costs" else score))
        return found


@dataclass
class Synthesizer(Engine):
    """A tone, as long as the text."""

    def voices(self, lang):
        return ["low", "high"] if lang == "en" or self.fault == "any language" else []

    def speak(self, text, lang, voice=None):
        if not self.voices(lang):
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
class UntaggedTokenizer(Tokenizer):
    """A subclass that has no tag of its own."""


@dataclass
class Undocumented(Distance):
    pass


@dataclass
class Stage(Faulty, Stored, tag="faulty.stage"):
    """Takes a filler out."""

    def __post_init__(self):
        self.calls = 0

    def fit(self, corpus):
        return corpus if self.fault == "fits no stage" else replace(self)

    def __call__(self, turn, context):
        self.calls += 1
        if self.fault == "needs a word":
            return replace(turn, problem=turn.text.split()[0])
        if self.fault == "counts its calls":
            return replace(turn, problem=str(self.calls))
        if self.fault == "changes a dose":
            return replace(turn, translation=(turn.translation or "").replace("400", "40") or None)
        dropped = "not " if self.fault == "drops a negation" else " um,"
        return replace(turn, text=turn.text.replace(dropped, ""))


@dataclass
class Feature(Faulty):
    """Counts letters."""

    def __call__(self, nbest):
        if self.fault == "gives the rank":
            return list(range(len(nbest.hypotheses)))
        return [len(h.text) for h in nbest.hypotheses if h.text or self.fault != "skips blanks"]
