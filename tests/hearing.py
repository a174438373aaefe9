"""Stand-ins and shortcuts for the stages that make a transcript."""

from dataclasses import replace

from dragoman.errors import DragomanError
from dragoman.pipeline import RescoringOptions
from dragoman.speech.out_of_domain import contenders
from dragoman_plugins.stages.language import SpokenLanguage
from dragoman_plugins.stages.listening import Recognize


def always_hear(monkeypatch, text, rivals=()):
    """Give any recording this transcript, with no recogniser."""
    monkeypatch.setattr(
        Recognize, "__call__", lambda _, turn, context: replace(turn, text=text, rivals=rivals)
    )
    monkeypatch.setattr(SpokenLanguage, "__call__", lambda _, turn, context: turn)


def transcribe(session, audio, lang):
    """Give the turn as the listening stages leave it."""
    run = session.start_turn(None, lang, audio=audio)
    turn = run.run(stage for stage in run.stages() if stage.phase == "listening").turn
    if turn.problem:
        raise DragomanError(turn.problem)
    return turn


def candidates(recognizer, output, fusion):
    """List the hypotheses that fusion chooses from, of an n-best list or of logits."""
    is_list = isinstance(output, list)
    unfused = output if is_list else recognizer.decode(output, None)
    if not (fusion and unfused):
        return unfused
    found = output if is_list else recognizer.decode(output, fusion)
    return contenders(found, unfused[0], fusion, RescoringOptions.domain_prior)


def rescore(hypotheses, fusion):
    """Pick the best of a list by the fusion's own weights; with no fusion, the first."""
    if fusion is None or len(hypotheses) < 2:
        return hypotheses[0].text if hypotheses else None
    return hypotheses[(fusion.features(hypotheses) @ fusion.weights.vector).argmax()].text
