"""An interpreter that learns from BConTrasT's English alone, on its bilingual test dialogs."""

import argparse
from dataclasses import replace
from pathlib import Path

import dragoman
from dragoman.corpus.formats import read_items
from dragoman.data import Turn
from dragoman.registry import build

FILES = {"train": "train", "dev": "dev", "test": "test1_corpus-with_gold_references"}


def in_english(dialog):
    def said(turn):
        return Turn(turn.text if turn.lang == "en" else turn.translation, turn.speaker, "en")

    return replace(dialog, turns=tuple(map(said, dialog.turns)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds the public corpora")
    folder, reader = parser.parse_args().root / "bcontrast", build("reader", {"name": "bcontrast"})
    parts = {k: read_items(folder / f"{name}.json", "dialogs", reader) for k, name in FILES.items()}
    parts |= {part: [*map(in_english, parts[part])] for part in ("train", "dev")}
    settings = ["experiment=interpreter", "lang=en", "translation_lang=de", "ablation=false"]
    for direction, scores in dragoman.run(settings, **parts).metrics["directions"].items():
        for name, row in scores.items():
            print(f"{direction}, {name}: BLEU {row['bleu']:.1f}, chrF {row['chrf']:.1f}")
