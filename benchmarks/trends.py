"""Trend scores against known truth. All of it is simulated, and seeded.

python benchmarks/trends.py
"""

import numpy as np
from support.trend_trials import correlations, front_page, only_on_mobile, scored, twice_as_good_in_the_last_slot

from edgerec.features.position_bias import trend


def error_of_fitted_k(lists, seeds):
    """The root mean square error of the trend with fitted K, over that with the best fixed K."""
    errors = {k: [] for k in ("fitted", 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 40)}
    for seed in seeds:
        rng = np.random.default_rng(seed)
        appeal = rng.lognormal(0, 0.4, 50)
        for row in scored(front_page(rng, appeal, lists))["articles"]:
            truth = appeal[int(row["id"])] / appeal.mean() - 1
            for k, found in errors.items():
                found.append((row["trend"] if k == "fitted" else trend(row["clicks"], row["expected"], k)) - truth)
    rms = {k: np.sqrt(np.mean(np.square(found))) for k, found in errors.items()}
    return rms.pop("fitted") / min(rms.values())


if __name__ == "__main__":
    runs = [correlations(seed) for seed in range(5)]
    for name in runs[0]:
        print(f"rank correlation of {name} with true appeal: {np.mean([run[name] for run in runs]):.3f}")
    firsts = [twice_as_good_in_the_last_slot(seed) for seed in range(5)]
    print(
        "first, with one twice as good in the last slot:", *(f"{row['id']} at {row['trend']:+.0%};" for row in firsts)
    )
    print("one that works only on mobile:", {device: f"{value:+.0%}" for device, value in only_on_mobile(0).items()})
    for when, lists in (("at night (1,200 lists)", 1200), ("by day (18,000 lists)", 18_000)):
        print(f"error of fitted K over the best fixed K's, {when}: {error_of_fitted_k(lists, range(10)):.3f}")
