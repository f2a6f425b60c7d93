"""Records SciPy's statistics of some small samples, for spec/eval/statistics.spec.ts.

Needs scipy. Run it from the repository's root.
"""

import json

import numpy as np
from scipy import stats

rng = np.random.default_rng(0)
x = rng.normal(size=40)
pairs = [
    (x, x + rng.normal(size=40)),
    (x + 1e9, 1e9 - x + rng.normal(size=40)),
    (rng.integers(4, size=30), rng.integers(3, size=30)),
    (x[:3], 5 * rng.normal(size=3)),
    (x, 0.1 * rng.normal(size=40) + 2),
    (rng.normal(size=400), rng.normal(size=400) + 0.01),
    (x[:2], x[2:4]),
    (x[:10], x[:10] + 0.02 * x[10:20] + 0.03),
]

with open("spec/fixtures/scipy.jsonl", "w", encoding="utf-8") as out:
    for xs, ys in pairs:
        xs, ys = np.round(xs, 3), np.round(ys, 3)
        welch = stats.ttest_ind(xs, ys, equal_var=False)
        interval = stats.bootstrap([xs], np.mean, method="percentile", n_resamples=100_000, rng=rng)
        paired = stats.ttest_rel(xs, ys)
        case = {
            "xs": xs.tolist(),
            "ys": ys.tolist(),
            "pearson": stats.pearsonr(xs, ys).statistic,
            "spearman": stats.spearmanr(xs, ys).statistic,
            "welch": {"t": welch.statistic, "degrees": welch.df, "p": welch.pvalue},
            "interval": list(interval.confidence_interval),
            "paired": {
                "p": paired.pvalue,
                "95": list(paired.confidence_interval()),
                "99.9": list(paired.confidence_interval(0.999)),
            },
        }
        print(json.dumps(case, separators=(",", ":")), file=out)
