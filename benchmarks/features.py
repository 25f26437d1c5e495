"""What each of blend's features is worth.

    python benchmarks/features.py FILE...

Beside the real model, one model for each group of features learns from the same views with that
group's inputs at zero. Each is scored on a view before it learns from it. The candidates and the
`mixture` input are the same for all, so this is what a feature adds beyond them.
"""

import re
import sys
from collections import Counter

import numpy as np
from common import read

from edgerec.engine import Engine
from edgerec.features.blend_inputs import INPUTS, PRIORS
from edgerec.recommend.blend.model import Model


def group_of(feature):
    return re.sub(r"_[0-9]+[mh]?$", "", feature)


def main(paths):
    features = np.array([group_of(feature) for feature in INPUTS.values()])
    masks = {group: features != group for group in dict.fromkeys(features) if group not in ("mixture", "constant")}
    masks |= {"(nothing)": features != "", "(all but mixture)": features == "mixture"}
    models = {group: Model(list(INPUTS), PRIORS) for group in masks}
    hits, losses, learn = Counter(), Counter(), Model.learn

    def learn_side_by_side(model, batch, chosen, logit_offsets=None):
        inputs = batch.input_array[:-1].copy()
        for group, shadow in models.items():
            batch.input_array[:-1] = inputs * masks[group][:, None]
            shadow.score(batch)
            scores = np.asarray(batch.scores)
            hits[group] += int((scores > scores[chosen]).sum() < 6)
            losses[group] += float(np.logaddexp.reduce(scores) - scores[chosen])
            learn(shadow, batch, chosen, logit_offsets)

    Model.learn = learn_side_by_side
    engine = Engine()
    for event in read(paths):
        engine.apply(event)
    steps = models["(nothing)"].steps
    print(f"{steps:,} views among their candidates\n{'without':24}{'hit rate':>10}{'log loss':>10}")
    for group, loss in losses.most_common():
        print(
            f"{group:24}{(hits[group] - hits['(nothing)']) / steps:+10.4f}{(loss - losses['(nothing)']) / steps:+10.4f}"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
