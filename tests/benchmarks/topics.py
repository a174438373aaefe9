"""How well each clusterer finds the topics that Switchboard's callers were given."""

import numpy as np

from dragoman.adaptation.subdomains import DialogClusters, DialogFeatures
from dragoman.arrays import hard_labels
from dragoman.clustering.pipeline import Pipeline
from dragoman.config.compose import compose_config, resolve
from dragoman.corpus.dialogs import load_dialogs
from dragoman.evaluation.concepts import compare
from tests.benchmarks.measure import data_root

CLUSTERERS = "spkmeans", "vmf", "graph", "exchange", "cocluster", "random"

if __name__ == "__main__":
    train = data_root(__doc__) / "switchboard/train.jsonl.gz"
    config = resolve(compose_config(["lang=en"]))
    dialogs = load_dialogs(config, {"train": train}).given
    topics = [dialog.label for dialog in dialogs]
    features = {"en": DialogFeatures.fit(dialogs, "en", ["en"], Pipeline.of(config))}
    k = len(set(topics) - {None})
    print(f"{len(dialogs)} calls on {k} topics, with the mean of three seeds")
    for name in CLUSTERERS:
        scores = []
        for seed in range(3):
            pipeline = Pipeline.of(config | {"clusterer": {"name": name}, "seed": seed})
            found = DialogClusters.find(dialogs, features, "en", k, pipeline)
            agreement = compare(hard_labels(found.memberships), topics)
            scores.append((agreement["acc"], agreement["nmi"]))
        print("{:10} ACC {:.3f}  NMI {:.3f}".format(name, *np.mean(scores, axis=0)), flush=True)
