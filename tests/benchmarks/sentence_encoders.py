"""Our 8-bit graph of all-MiniLM-L6-v2, beside the model's published ONNX files, on CLINC150."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from dragoman import hub
from dragoman.registry import build
from dragoman_plugins.featurizers.embedding import Embedding
from tests.benchmarks.measure import best_times, cpu_time, data_root, row

PUBLISHED = {
    "published, float32": "onnx/model.onnx",
    "published, 8-bit": "onnx/model_quantized.onnx",
}


def published(graph, folder):
    source = hub.fetch("Xenova/all-MiniLM-L6-v2", ["tokenizer.json", graph], "embed")
    (folder / "tokenizer.json").symlink_to(source / "tokenizer.json")
    (folder / "model.onnx").symlink_to(source / graph)
    return str(folder)


def distance(a, b):
    return np.linalg.norm(a - b, axis=1).mean()


if __name__ == "__main__":
    parts = build("reader", {"name": "clinc150"}).parts(data_root(__doc__))
    texts = [utterance.text for utterance in parts["test"][::9]]
    with tempfile.TemporaryDirectory() as root:
        models = {n: published(g, Path(tempfile.mkdtemp(dir=root))) for n, g in PUBLISHED.items()}
        models["ours"] = "sentence-transformers/all-MiniLM-L6-v2"
        encoders = {name: Embedding(model).fit([], None) for name, model in models.items()}
        times = best_times([partial(e.encode, texts) for e in encoders.values()], clock=cpu_time)
        exact = encoders["published, float32"].encode(texts)
        for (name, encoder), seconds in zip(encoders.items(), times, strict=True):
            batched = encoder.encode(texts)
            alone = np.vstack([encoder.encode([text]) for text in texts[:100]])
            row(f"{name}: {len(texts)} texts", seconds, "ours", times[-1])
            row("  distance from the float32 vector", distance(batched, exact), unit="")
            row("  from the same text's in another batch", distance(batched[:100], alone), unit="")
