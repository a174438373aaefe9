"""Shifted files are refused, and aligned ones never are, however noisy."""

import random
import re
from dataclasses import replace

import pytest

import dragoman
from dragoman.concepts.translations import select_translations
from dragoman.corpus.alignment import check_aligned
from dragoman.corpus.dialogs import DEMO
from dragoman.corpus.formats import read_items
from dragoman.data import Utterance
from dragoman_plugins.readers.bcontrast import BConTrasT
from dragoman_plugins.verifiers.rules import Rules

DIALOGS = read_items(DEMO / "dialogs.jsonl", "dialogs")
# Model-written.
SCRIPTS = [
    ("Good morning.", "早上好。", "Доброе утро."),
    (
        "What brings you to the clinic today?",
        "您今天为什么来诊所？",
        "Что привело вас сегодня в клинику?",
    ),
    ("My chest hurts.", "我胸口疼。", "У меня болит грудь."),
    ("Since when?", "从什么时候开始？", "С каких пор?"),
    (
        "It began 3 days ago, after a long walk.",
        "3天前走了很长的路以后开始的。",
        "Это началось 3 дня назад, после долгой прогулки.",
    ),
    ("Do you smoke?", "您吸烟吗？", "Вы курите?"),
    ("No.", "不。", "Нет."),
    (
        "Are you taking any medicine at the moment?",
        "您目前在服用什么药物吗？",
        "Вы сейчас принимаете какие-нибудь лекарства?",
    ),
    ("Only 100 mg of aspirin.", "只有100毫克阿司匹林。", "Только 100 мг аспирина."),
    (
        "Please lie down on the couch and roll up your sleeve.",
        "请躺在床上，把袖子卷起来。",
        "Пожалуйста, лягте на кушетку и закатайте рукав.",
    ),
    ("Is it serious?", "严重吗？", "Это серьёзно?"),
    (
        "We will know more when the results come back.",
        "等结果出来我们就会知道更多。",
        "Мы узнаем больше, когда придут результаты.",
    ),
    ("Thank you.", "谢谢。", "Спасибо."),
    ("Can you come back on the 12th?", "您12号能再来吗？", "Вы можете прийти снова 12 числа?"),
    ("Yes, I can.", "可以。", "Да, могу."),
]


def in_english(dialogs):
    turns = [turn for dialog in dialogs for turn in dialog.turns]
    pairs = [(t.text, t.translation)[:: 1 if t.lang == "en" else -1] for t in turns]
    return [
        Utterance(str(n), text, None, other, line=n + 1) for n, (text, other) in enumerate(pairs)
    ]


def shifted(rows, at, offset):
    """As when a cell is deleted from the column of translations, or inserted in it."""
    column = [row.translation for row in rows]
    column[at : at + max(offset, 0)] = [None] * -offset
    return [
        replace(row, translation=t) for row, t in zip(rows, [*column, None, None], strict=False)
    ]


def line_of(items):
    with pytest.raises(dragoman.DragomanError, match="misaligned") as caught:
        check_aligned(items, "file")
    return int(re.search(r"line (\d+)", str(caught.value))[1])


@pytest.mark.parametrize("offset", [1, -1, 2])
@pytest.mark.parametrize("at", [0, 150, 415])
def test_a_shift_is_found_where_it_starts(at, offset):
    assert line_of(shifted(in_english(DIALOGS), at, offset)) == pytest.approx(at + 1, abs=3)


@pytest.mark.parametrize("offset", [1, -1])
@pytest.mark.parametrize("column", [1, 2])
def test_a_short_file_in_another_script_is_told_apart_too(column, offset):
    rows = [
        Utterance(str(n), row[0], None, row[column], line=n) for n, row in enumerate(SCRIPTS, 1)
    ]
    check_aligned(rows, "file")
    assert line_of(shifted(rows, 0, offset)) <= 3


@pytest.mark.parametrize("sides", [{"en", "de"}, {"de"}])
def test_dialogs_are_refused_if_all_translations_or_one_sides_are_shifted(sides):
    check_aligned(DIALOGS, "file")
    turns = [turn for dialog in DIALOGS[20:] for turn in dialog.turns if turn.lang in sides]
    moved = iter(shifted(turns, 0, 1))
    later = [
        replace(d, turns=tuple(next(moved) if turn.lang in sides else turn for turn in d.turns))
        for d in DIALOGS[20:]
    ]
    assert line_of(DIALOGS[:20] + later) in (21, 22)


def test_a_run_names_the_file_and_the_line(tmp_path):
    lines = [f"{u.text}\t{u.translation or ''}\n" for u in shifted(in_english(DIALOGS), 40, 1)]
    (path := tmp_path / "pairs.tsv").write_text("text\ttranslation\n" + "".join(lines))
    with pytest.raises(dragoman.DragomanError, match=r"pairs.tsv, line 4[23]: .* up by a row"):
        dragoman.run(["experiment=concepts", "featurizer=tfidf"], train=path)


def test_a_short_slip_that_is_made_good_spoils_only_its_own_rows():
    rows = in_english(DIALOGS)[:60]
    rows[20:36] = shifted(rows[20:36], 0, 1)
    check_aligned(rows, "file")
    translations = select_translations(rows, "en", "de", Rules()).translations
    assert not any(translations.get(u.text, "") == u.translation for u in rows[22:34])
    assert all(translations[u.text] == u.translation for u in rows[:10])


def variants(rows, rng):
    for order in rows, sorted(rows, key=lambda u: u.text), sorted(rows, key=lambda u: len(u.text)):
        for share in 0, 0.3, 1:
            others = (rng.choice(rows) if rng.random() < share else row for row in order)
            yield [
                replace(u, translation=o.translation) for u, o in zip(order, others, strict=True)
            ]
    yield [replace(u, translation=u.translation if rng.random() < 0.5 else None) for u in rows]


def test_sorted_noisy_and_half_translated_files_are_accepted():
    for rows in variants(in_english(DIALOGS), random.Random(0)):
        check_aligned(rows, "file")


def test_bcontrast_is_accepted_and_refused_once_shifted(shared_data):
    dialogs = BConTrasT().parts(shared_data / "bcontrast")["test"]
    check_aligned(dialogs, "file")
    for rows in variants(in_english(dialogs), random.Random(0)):
        check_aligned(rows, "file")
    assert line_of(shifted(in_english(dialogs), 2000, 1)) == pytest.approx(2001, abs=3)
