"""The demo's model: a logistic regression, fitted on import."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

with np.load(Path(__file__).with_name("gunpoint.npz")) as data:
    model = LogisticRegression(max_iter=1000, random_state=0).fit(data["X_train"], data["y_train"])
