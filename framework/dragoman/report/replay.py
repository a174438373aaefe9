"""The report section that replays one test dialog through a baseline and an adapted session."""

from collections.abc import Sequence
from functools import partial
from math import log10

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Dialog, Turn
from dragoman.report.figures import Replay, ReplayedTurn, Track
from dragoman.report.items import Items
from dragoman.report.sections import Section, excerpt
from dragoman.report.terms import explained
from dragoman.runtime.model import Model
from dragoman.runtime.session import Session

MAX_TURNS = 80
MAX_TRACKS = 7


def replay_section(
    items: Items, baseline: Model, adapted: Model, test: Sequence[Dialog]
) -> Section:
    title = "A dialog replayed"
    if not test:
        return Section(title, if_empty="There is no test dialog to replay.")
    dialog = sorted(test, key=lambda dialog: len(dialog.turns))[len(test) // 2]
    cut = f", cut to its first {MAX_TURNS} turns" * (len(dialog.turns) > MAX_TURNS)
    caption = (
        f"The test dialog of median length{cut}. Each turn is scored before the session hears it. "
        "Surprise is in bits for each token, without unknown words; lower is better."
    )
    figure = partial(replay, items, baseline, adapted, dialog)
    terms = explained("baseline", "sub-domain")
    return Section(title, caption=caption, figure=figure, terms=terms)


def replay(items: Items, baseline: Model, adapted: Model, dialog: Dialog) -> Replay:
    unadapted, session = baseline.session(), adapted.session()
    turns, weights, keeps_weights = [], [session.weights], False
    for turn in dialog.turns[:MAX_TURNS]:
        shown = excerpt(turn.speaker or "", 24), excerpt(turn.text, 400)
        turns.append(
            ReplayedTurn(*shown, _cross_entropy(unadapted, turn), _cross_entropy(session, turn))
        )
        for each in unadapted, session:
            each.observe(turn.text, turn.speaker, turn.lang, turn.translation)
        weights.append(session.weights)
        keeps_weights |= adapted.lms.weights(session.states) is not None
    tracks = _tracks(items, np.array(weights).T) if keeps_weights else []
    return Replay(excerpt(dialog.id, 40), turns, tracks)


def _cross_entropy(session: Session, turn: Turn) -> float:
    """Return a turn's cross-entropy in bits per token, leaving out OOVs."""
    scores = session.score(turn.text, turn.speaker, turn.lang)
    return -float(np.mean([score.log10_prob for score in scores if not score.oov])) / log10(2)


def _tracks(items: Items, weights: Floats) -> list[Track]:
    """Return a track for each highest-peaking row of `weights` [k, turns + 1], then the rest."""
    order = np.argsort(-weights.max(axis=1), kind="stable").tolist()
    shown, rest = order[:MAX_TRACKS], order[MAX_TRACKS:]
    tracks = [Track(h, items.name(h), weights[h].round(4).tolist()) for h in shown]
    if rest:
        together = weights[rest].sum(axis=0).round(4).tolist()
        tracks.append(Track(-1, f"the other {len(rest):,}", together))
    return tracks
