"""A module for each task, with a function `run(config, sources, earlier_model)`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dragoman.errors import unknown
from dragoman.formats import Items


class Task(NamedTuple):
    items: Items
    maximised: bool  # whether a higher dev score is the better


TASKS = {
    "dialog_lm": Task("dialogs", maximised=False),
    "concepts": Task("utterances", maximised=True),
    "speech": Task("dialogs", maximised=False),
    "robustness": Task("utterances", maximised=True),
}


def task_of(config: Mapping[str, Any]) -> Task:
    if (name := str(config["task"])) not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]
