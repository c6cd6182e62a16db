import json
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from cfcore import ModelLoader


class Lexicon(ModelLoader):
    """Loads ``"lexicon:FILE"``, a JSON object of word weights. P(positive) is the sigmoid of their sum."""

    def load(self, source: str, folder: Path) -> Callable[[Sequence[str]], list[float]]:
        weights = json.loads((folder / source).read_bytes())

        def predict(texts: Sequence[str]) -> list[float]:
            sums = (sum(weights.get(word, 0) for word in re.findall(r"\w+", text)) for text in texts)
            return [(1 + math.tanh(total / 2)) / 2 for total in sums]

        return predict
