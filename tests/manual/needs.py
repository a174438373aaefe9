"""Whether what a block `needs` is here."""

import shutil
from functools import cache
from importlib.util import find_spec

from dragoman import hub
from dragoman.errors import DragomanError
from dragoman.registry import build
from tests.needs import is_missing

# An extra's modules, and the plugins whose default models it downloads.
EXTRAS = {
    "embed": ("onnx onnxruntime tokenizers", {"featurizer": "embedding"}),
    "mt": ("ctranslate2 torch transformers", {"translator": "neural"}),
    "speech": ("av ctranslate2 faster_whisper onnxruntime onnxscript", {"recognizer": "ctc"}),
    "voice": ("piper", {"synthesizer": "piper"}),
    "serve": ("fastapi_offline python_multipart uvicorn", {}),
}
HYDRA = {"joblib": "launcher", "optuna": "sweeper", "ray": "launcher", "submitit": "launcher"}
EXTRAS |= {
    extra: (f"hydra_plugins hydra_plugins.hydra_{extra}_{kind}", {})
    for extra, kind in HYDRA.items()
}


@cache
def lacking(need):
    """Why a need is not met, or None."""
    if need not in EXTRAS:
        return None if shutil.which(need) or find_spec(need) else f"{need} is not installed"
    modules, plugins = EXTRAS[need]
    if not all(map(find_spec, modules.split())):
        return f"the {need} extra is not installed"
    try:
        for kind, name in plugins.items():
            plugin = build(kind, {"name": name})
            if kind == "synthesizer":
                plugin.speak("", "en")
            elif kind == "translator":
                plugin.nbest([], "en", "de", 1)
            else:
                hub.fetch(plugin.model, ["config.json"], need)
    except DragomanError as error:
        if not is_missing(error):
            raise
        return str(error)
    return None
