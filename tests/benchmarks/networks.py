"""Small convolutional networks, and the UCR and UEA sets that aeon ships to train them on."""

from pathlib import Path

import numpy as np
import torch
from torch import nn


def shipped(name):
    """Return the training series, the numbers of their classes, and the test series. One channel gets no axis."""
    from aeon import datasets

    folder = Path(datasets.__file__).parent / "data" / name.removesuffix("_eq")
    (X_train, y), (X, _) = (datasets.load_from_ts_file(f"{folder}/{name}_{part}.ts") for part in ("TRAIN", "TEST"))
    if X.shape[1] == 1:
        X_train, X = X_train[:, 0], X[:, 0]
    return X_train, np.unique(y, return_inverse=True)[1], X


class ConvNet(nn.Module):
    """Two convolutions and a linear layer, which gives logits.

    kind: "average" pools over all steps, "batch_norm" does so too after normalising each layer, and "max" keeps the
        maxima of a few stretches.
    sharpness: multiplies the logits, which makes a trained network overconfident or underconfident.
    """

    def __init__(self, channels, classes, kind="batch_norm", width=16):
        super().__init__()
        self.channels, self.sharpness = channels, 1.0
        between = nn.BatchNorm1d if kind == "batch_norm" else nn.Identity
        self.layers = nn.Sequential(
            *(nn.Conv1d(channels, width, 7, padding=3), between(width), nn.ReLU()),
            nn.MaxPool1d(2) if kind == "max" else nn.Identity(),
            *(nn.Conv1d(width, width, 5, padding=2), between(width), nn.ReLU()),
            nn.AdaptiveMaxPool1d(4) if kind == "max" else nn.AdaptiveAvgPool1d(1),
            nn.Flatten(),
            nn.Linear(width * (4 if kind == "max" else 1), classes),
        )

    def forward(self, X):
        return self.sharpness * self.layers(X.reshape(len(X), self.channels, -1))


def trained_network(X, y, seed=0, kind="batch_norm", epochs=150):
    inputs, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = ConvNet(X.shape[1] if X.ndim == 3 else 1, int(y.max()) + 1, kind)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    # The weights come to rest, so that the running means of batch normalisation catch up with them.
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    for _ in range(epochs):
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(inputs), labels).backward()
        optimiser.step()
        schedule.step()
    return network.eval()
