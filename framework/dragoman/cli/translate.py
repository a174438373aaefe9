"""`dragoman translate`: translates text or speech with a stored model."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from dragoman.cli.model_options import add_model, open_model
from dragoman.errors import DragomanError, file_error
from dragoman.files.outputs import write_whole
from dragoman.progress import tell

if TYPE_CHECKING:
    from dragoman.data import Audio
    from dragoman.runtime.session import Session
    from dragoman.runtime.turn.results import Translation


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman translate",
        description="Translate by concept where that is safe, and otherwise by MT. Translations "
        "go to standard output, a line each, and transcripts and routes to standard error.",
    )
    add_model(parser)
    parser.add_argument("text", nargs="?", help="without it, each line of standard input")
    parser.add_argument("--audio", metavar="FILE", help="an utterance, in place of text")
    parser.add_argument("--speech", metavar="OUT.wav", help="write the translation, spoken")
    parser.add_argument("--lang", help="the input's language")
    parser.add_argument("--speaker", help="who is speaking, such as one of the corpus's roles")
    parser.add_argument("--back", action="store_true", help="translate each translation back too")
    parser.add_argument("--json", action="store_true", help="print each whole result as JSON")
    args = parser.parse_intermixed_args(argv)
    if args.audio is not None and args.text is not None:
        parser.error("give a text or --audio, not both")
    if args.speech and args.audio is None and args.text is None:
        parser.error("--speech takes one utterance: give a text or --audio")
    if args.speech and args.audio and _path(args.speech) == _path(args.audio):
        parser.error("--speech would overwrite the recording: name another file")

    session = open_model(args).session()
    if args.audio is not None:
        _interpret(session, args)
    else:
        for line in _input_lines() if args.text is None else [args.text]:
            _show(session, session.translate(line.strip(), args.speaker, args.lang), args, {})


def _input_lines() -> Iterator[str]:
    """Yield the lines of standard input as they come, as UTF-8 in any locale."""
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise file_error("standard input", number, "it is not UTF-8. Save it so.") from None


def _interpret(session: Session, args: argparse.Namespace) -> None:
    """Translate `--audio`, without the synthesizer that `Session.interpret` would load."""
    from dragoman.speech.audio import read_audio

    turn = session.start_turn(args.speaker, args.lang, audio=read_audio(args.audio))
    result = turn.run(turn.stages()).interpretation()
    if result.unheard not in (None, "no_speech"):
        raise DragomanError(str(result.problem))
    heard = {"transcript": result.transcript, "lm_used": result.lm_used, "rivals": result.rivals}
    _show(session, result.translation, args, heard)
    for rival in () if args.json else result.rivals:
        tell(f"[it may also have been: {rival}]")


def _show(
    session: Session, result: Translation, args: argparse.Namespace, transcript: dict[str, object]
) -> None:
    back = {"back": result.back} if args.back else {}
    if args.json:
        print(json.dumps(transcript | asdict(result) | back, ensure_ascii=False), flush=True)
    else:
        if transcript:
            text = transcript["transcript"]
            tell(f"[heard: {text}]" if text else "[heard nothing]")
        print(result.text or "", flush=True)
        tell(_describe_route(result))
        if back and (result.text or result.confirmable):
            tell(f"[back: {result.back}]" if result.back else "[it cannot be translated back]")
    if args.speech:
        from dragoman.runtime.turn.pipeline import say

        speech, problem = say(session, result.text, session.model.other(_lang(session, args)))
        if speech is None:
            reason = problem or f"There is no translation to speak. {result.problem}"
            raise DragomanError(f"{args.speech} was not written. {reason}")
        _write(speech, args.speech)


def _write(speech: Audio, name: str) -> None:
    from dragoman.speech.audio import as_wav

    path = _path(name)
    is_special = path.exists() and not path.is_file()  # such as a pipe to a player
    try:
        (Path.write_bytes if is_special else write_whole)(path, as_wav(speech))
    except OSError as error:
        raise file_error(name, None, f"it cannot be written ({error.strerror}).") from error


def _lang(session: Session, args: argparse.Namespace) -> str:
    from dragoman.languages.tags import require_closest

    return require_closest(args.lang or session.model.lang, session.model.languages)


def _path(name: str) -> Path:
    return Path(name).expanduser().resolve()


def _describe_route(result: Translation) -> str:
    if result.route == "concept":
        status = "approved" if result.approved else "not reviewed"
        return f"[concept {result.concept}, {status}: {result.source!r}]"
    if result.route == "mt" and result.other_language:
        return f"[not translated: it is in '{result.other_language}']"
    if result.route == "mt":
        return "[mt]"
    draft = f" The draft was: {result.draft}" if result.draft else ""
    return f"[none] {result.problem}{draft}"
