"""Records scikit-learn's logistic regressions of small samples, for spec/rules/linear.spec.ts.

Needs scikit-learn. Run it from the repository's root.
"""

import json

import numpy as np
from sklearn.linear_model import LogisticRegression

rng = np.random.default_rng(0)
with open("spec/fixtures/logistic.jsonl", "w", encoding="utf-8") as out:
    for name, noise, ridge in [("noisy", 1, 0.1), ("separable", 0, 1e-3), ("collinear", 1, 0.01)]:
        x = np.round(rng.normal(size=(30, 3)), 2)
        x[:, 1] = x[:, 0] if name == "collinear" else x[:, 1]
        x[:, 2] = 1
        y = x @ [2, -1, 0.5] + noise * rng.logistic(size=30) > 0
        weights = rng.integers(1, 4, size=30)
        model = LogisticRegression(C=1 / ridge, fit_intercept=False, tol=1e-12, solver="newton-cg")
        case = {
            "name": name,
            "columns": x.T.tolist(),
            "signedWeights": np.where(y, weights, -weights).tolist(),
            "ridge": ridge,
            "coefficients": model.fit(x, y, weights).coef_[0].tolist(),
        }
        out.write(json.dumps(case) + "\n")
