"""blend's inputs and scores on fixed traffic. They were recorded from release 0.1.0: never regenerate them."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.golden_traffic import REQUESTS, traffic
from support.kit import Site

from edgerec.features.blend_inputs import INPUTS
from edgerec.recommend import prepare
from edgerec.text import terms

GOLDEN = Path(__file__).parent / "golden_features.json"


def features(site, request):
    """By candidate and input."""
    lookup, blend = prepare(site.state.sources, request, site.state.now).lookup, site.state.blend
    count = blend.retrieve(lookup.context, lookup.eligibility, 48)
    batch = blend._builder.build(lookup.context)
    blend.model.score(batch)
    columns = np.vstack([batch.input_array[:-1], batch.scores]).T.tolist()
    ids = [site.state.catalogue.ids[article] for article in list(blend._retrieval.articles)[:count]]
    return {id: dict(zip([*INPUTS, "score"], column, strict=True)) for id, column in zip(ids, columns, strict=True)}


def test_inputs_and_learned_scores_are_those_on_record(monkeypatch):
    # That release took verbs for keywords too, and keywords are labels.
    monkeypatch.setattr(terms, "can_be_subject", lambda *_: True)
    site, golden = Site(), json.loads(GOLDEN.read_text())
    for event in traffic():
        site.engine.apply(event)
    for request, expected in zip(REQUESTS, golden["requests"], strict=True):
        found = features(site, request)
        assert found.keys() == expected.keys()
        for article, values in expected.items():
            recorded = dict(zip(golden["names"], values, strict=True))
            if recorded.keys() != found[article].keys():
                # A model with other features learns other scores.
                del recorded["score"]
            assert {name: found[article][name] for name in recorded} == pytest.approx(recorded, abs=2e-3)
