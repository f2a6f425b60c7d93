"""Fits scikit-learn's decision trees for trees.ts. Each line of JSON is answered by one."""

import json
import sys

from sklearn.tree import DecisionTreeClassifier

for line in sys.stdin:
    asked = json.loads(line)
    model = DecisionTreeClassifier(max_leaf_nodes=asked["leaves"], random_state=0)
    tree = model.fit(asked["rows"], asked["labels"], asked["weights"]).tree_
    answer = {
        "left": tree.children_left,
        "right": tree.children_right,
        "feature": tree.feature,
        "threshold": tree.threshold,
        "shares": tree.value[:, 0],
        "classes": model.classes_,
    }
    print(json.dumps({key: value.tolist() for key, value in answer.items()}), flush=True)
