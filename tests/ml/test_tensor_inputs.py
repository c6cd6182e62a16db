import numpy as np
import pytest

from cfcore import CounterfactualBiasDetector, Evaluator, Metric, compare, compare_accuracy, group_fairness
from tests.samples import walks

torch = pytest.importorskip("torch")

TENSORS = {
    "plain": torch.tensor,
    "list of scalars": lambda values: list(torch.tensor(values)),
    "with gradients": lambda values: torch.tensor(values, dtype=torch.float32, requires_grad=True),
    "list with gradients": lambda values: list(torch.tensor(values, dtype=torch.float32, requires_grad=True)),
    "bfloat16": lambda values: torch.tensor(values, dtype=torch.bfloat16),
}
pytestmark = pytest.mark.parametrize("tensor", TENSORS.values(), ids=TENSORS)


def values(result):
    return [(score.name, score.n, f"{score.value:.9g}") for score in result.scores if not score.name.startswith("_")]


def test_an_audit_keeps_labels_in_a_tensor(tensor):
    texts, labels = ["He is good.", "She is bad.", "He is bad."], [1, 0, 0]

    def model(batch):
        return [0.9 if "good" in text else 0.1 for text in batch]

    process = CounterfactualBiasDetector().process
    result = process(texts, model, tensor(labels), ["gender"], target_class=torch.tensor(1))
    assert values(result) == values(process(texts, model, labels, ["gender"]))
    assert not any("without a label" in note for note in result.notes)
    assert compare_accuracy((texts, tensor(labels)), model, str.lower)["accuracy_original"] == 1


def test_fairness_reads_tensors(tensor):
    columns = [1, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [3, 1, 2, 4]
    result = group_fairness(*map(tensor, columns), pos_label=torch.tensor(1))
    assert (result["accuracy"], result["auc"], result["demographic_parity_difference"]) == (0.75, 0.5, 0.5)


def test_series_and_their_inputs_may_be_tensors(tensor):
    class Weighted(Metric):
        per_query = ("weight",)

        def name(self):
            return "weighted"

        def compute(self, X, X_cf, weight):
            return X[:, 0, 0] * np.array([float(each) for each in weight])

    X = np.round(walks(0, 4, 2, 6) * 4)
    given = {
        "X": X,
        "X_cf": -X,
        "y": [0, 1, 0, 1],
        "y_cf": [1, 1, 1, 0],
        "target": [1, 0, 1, 0],
        "weight": [1, 2, 3, 4],
    }
    given["time_per_instance"] = [1, 2, 3, 4]
    evaluator = Evaluator(["validity", "proximity", "efficiency", Weighted()])
    result = evaluator.evaluate(**{name: tensor(each) for name, each in given.items()})
    assert values(result) == values(evaluator.evaluate(**given))
    assert result["validity"] == 0.75

    def compared(convert):
        data = {"X": X, "X_train": -X, "y_train": [0, 1, 0, 1], "target": (X[:, 0, 0] <= 0) * 1}
        data = {name: convert(each) for name, each in data.items()} | {"model": lambda X: (X[:, 0, 0] > 0) * 1}
        return values(
            compare(datasets={"d": data}, explainers=["minimal_segment", "native_guide"], metrics=["proximity"])
        )

    assert compared(tensor) == compared(np.asarray)
