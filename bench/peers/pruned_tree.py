"""scikit-learn's decision tree, with its number of leaves chosen by five-fold cross-validation.

It reads a list of splits as JSON, each with rows to `train` and to `test` on, and prints their figures.
"""

import json
import sys

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

LEAVES = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128]


def conditions_of(tree):
    """The tree's size as rules: the depths of its leaves, but for the action that takes the most."""
    depths = tree.compute_node_depths() - 1
    leaves = tree.children_left < 0
    totals = np.bincount(tree.value[leaves, 0].argmax(axis=1), depths[leaves])
    return totals.sum() - totals.max()


def figures_of(split):
    train, test = ([row.pop("action") for row in split[side]] for side in ("train", "test"))
    encoder = DictVectorizer(sparse=False)
    search = GridSearchCV(
        DecisionTreeClassifier(random_state=0),
        {"max_leaf_nodes": LEAVES},
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    ).fit(encoder.fit_transform(split["train"]), train)
    tree = search.best_estimator_.tree_
    return {
        "accuracy": search.score(encoder.transform(split["test"]), test),
        "conditions": conditions_of(tree),
        "splits": int(tree.n_leaves) - 1,
    }


print(json.dumps([figures_of(split) for split in json.load(sys.stdin)]))
