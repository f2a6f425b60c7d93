"""scikit-learn's decision tree, with its number of leaves chosen by five-fold cross-validation.

It reads a JSON list of splits, each with `train` and `test` rows, and prints their figures.
"""

import json
import sys

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

LEAVES = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128]


def conditions_of(model: DecisionTreeClassifier) -> float:
    """The tree's size as rules: its leaves' depths, but for the action that takes the most."""
    tree = model.tree_
    depths = tree.compute_node_depths() - 1
    leaves = tree.children_left < 0
    totals = np.bincount(tree.value[leaves, 0].argmax(axis=1), depths[leaves])
    return float(totals.sum() - totals.max())


def figures_of(split: dict[str, list[dict[str, float | str]]]) -> dict[str, float]:
    train, test = ([row.pop("action") for row in split[side]] for side in ("train", "test"))
    encoder = DictVectorizer(sparse=False)
    search = GridSearchCV(
        DecisionTreeClassifier(random_state=0),
        {"max_leaf_nodes": LEAVES},
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    ).fit(encoder.fit_transform(split["train"]), train)
    tree = search.best_estimator_
    return {
        "accuracy": search.score(encoder.transform(split["test"]), test),
        "conditions": conditions_of(tree),
        "splits": int(tree.get_n_leaves()) - 1,
    }


print(json.dumps([figures_of(split) for split in json.load(sys.stdin)]))
