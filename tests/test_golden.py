"""blend's inputs and scores on fixed traffic. They were recorded from release 0.1.0: never regenerate them."""

import json
from pathlib import Path

import numpy as np
import pytest
from golden.newsroom import REQUESTS, traffic
from kit import Site

from edgerec.engine.lookup import select
from edgerec.signals.blend.evidence import INPUTS
from edgerec.signals.blend.model import Model

GOLDEN = Path(__file__).parent / "golden/features.json"


def features(site, request):
    """By candidate and input."""
    context, blend = select(site.state, request, site.state.now).context, site.state.signals.blend
    evidence = blend._evidence(context.situation())
    evidence.take_best(48, context.ruled_out)
    inputs = evidence.inputs()
    columns = np.vstack([inputs, blend.model.score(inputs)]).T.tolist()
    ids = [blend.active.ids[slot] for slot in evidence.slots]
    return {id: dict(zip([*INPUTS, "score"], column, strict=True)) for id, column in zip(ids, columns, strict=True)}


def test_inputs_and_learned_scores_are_those_on_record():
    site, golden = Site(), json.loads(GOLDEN.read_text())
    for event in traffic():
        site.engine.apply(event)
    for request, expected in zip(REQUESTS, golden["requests"], strict=True):
        found = features(site, request)
        assert found.keys() == expected.keys()
        for article, values in expected.items():
            assert found[article] == pytest.approx(dict(zip(golden["names"], values, strict=True)), abs=2e-3)


def test_the_gradient_is_that_of_the_listwise_softmax_loss():
    rng, model = np.random.default_rng(0), Model(list("abcde"), {"a": 1})
    model.weights[:-1, -1] = rng.normal(size=len(model.weights) - 1)
    inputs, offsets = rng.normal(size=(5, 7)).astype(np.float32), rng.normal(size=7).astype(np.float32)

    def loss(weights):
        units = weights[:, :-1] @ inputs
        scores = weights[:-1, -1] @ np.maximum(units[:-1], 0) + weights[-1, -1] * units[-1] + offsets
        return np.logaddexp.reduce(scores) - scores[3]

    model.learn(inputs, 3, offsets)
    steps = np.eye(model.weights.size).reshape(-1, *model.weights.shape) * 1e-6
    slopes = [(loss(model.weights + step) - loss(model.weights - step)) / 2e-6 for step in steps]
    assert model.gradient.ravel() == pytest.approx(slopes, abs=1e-4)
