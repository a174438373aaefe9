from dataclasses import replace

import dragoman
from dragoman.data import Hypothesis
from dragoman.reranking import Reranker


def test_only_a_text_of_the_domain_is_reranked():
    model = dragoman.run(["k=2", "policy=static", "ablation=false"]).model
    session = replace(model, rerankers={"de": Reranker(2, {"lm": 1.0})}).session()
    context = session.start_turn(None, "en").context
    candidates = [Hypothesis("Weh es tut wo?", 0.0), Hypothesis("Wo tut es weh?", -1.0)]
    first, second = context.rerank("Where does it hurt?", candidates)
    assert second > first
    assert context.rerank("Several coin packs vanished from my gaming account.", candidates) is None
