"""Whatever would make a list of too many texts refuses them by their count, before it makes any."""

import json
from collections.abc import Sequence

import pytest

import cfcore
from cfcore import CounterfactualBiasDetector, InputError, add_typos, from_pattern
from cfcore_text.patterns.expansion import Product

DIGIT = "{0|1|2|3|4|5|6|7|8|9}"


def model(texts):
    return [0.5] * len(texts)


@pytest.fixture(autouse=True)
def no_text_is_made(monkeypatch):
    def fail(self, row):
        pytest.fail("A text was made before the count was checked.")

    monkeypatch.setattr(Product, "text", fail)
    monkeypatch.setattr(Product, "attributes", fail)


CHECKS = {
    "process": lambda texts: CounterfactualBiasDetector().process(texts, model),
    "labels": lambda texts: CounterfactualBiasDetector().process(["He left."], model, texts),
    "count": lambda texts: CounterfactualBiasDetector().count(texts),
    "augment": lambda texts: CounterfactualBiasDetector().augment(texts, [0, 1]),
    "invariance": lambda texts: cfcore.invariance(texts, model, add_typos),
    "directional": lambda texts: cfcore.directional(texts, model, add_typos, 1, "up"),
    "mean_score": lambda texts: cfcore.mean_score(texts, model),
    "compare_metric": lambda texts: cfcore.compare_metric((texts, [0, 1]), model, add_typos),
    "y_true": lambda texts: cfcore.group_fairness(texts, [0, 1], ["a", "b"]),
    "groups": lambda texts: cfcore.group_fairness([0, 1], [0, 1], texts),
    "named groups": lambda texts: cfcore.group_fairness([0, 1], [0, 1], {"region": texts}),
}
OTHERS = {
    "attributes": lambda texts: texts.attributes,
    "draws": lambda texts: texts.draws,
    "sample": lambda texts: texts.sample(texts.size),
    "to_instancelib": lambda texts: texts.to_instancelib(),
    "slot": lambda texts: from_pattern("{x}", x=texts),
    "n": lambda texts: from_pattern("{year}", n=texts.size),
    "n_samples": lambda texts: cfcore.input_space_robustness(model, "digits", texts.size),
}


@pytest.mark.parametrize("digits", [8, 30])
@pytest.mark.parametrize("use", [*CHECKS, *OTHERS])
def test_the_texts_of_a_huge_pattern_are_refused(use, digits):
    with pytest.raises(InputError, match=f"A list of {10**digits:,} texts is past the limit of 10,000,000"):
        (CHECKS | OTHERS)[use](from_pattern(DIGIT * digits))


@pytest.mark.parametrize("check", CHECKS)
def test_any_lazy_sequence_is_refused_by_its_length(check):
    class Lazy(Sequence):
        def __len__(self):
            return 10_000_001

        def __getitem__(self, index):
            pytest.fail("A text was read before the count was checked.")

    with pytest.raises(InputError, match="A list of 10,000,001 texts"):
        CHECKS[check](Lazy())


@pytest.mark.parametrize("check", ["invariance", "mean_score"])
def test_a_huge_pattern_given_as_a_string_is_refused(check, tmp_path):
    with pytest.raises(InputError, match="A list of 100,000,000 texts"):
        CHECKS[check](DIGIT * 8)
    keys = {"use": check, "model": "cfcore_text.demo.classifier:model", "pattern": DIGIT * 8}
    config = tmp_path / "config.toml"
    config.write_text("[[checks]]\n" + "\n".join(f"{key} = {json.dumps(value)}" for key, value in keys.items()))
    with pytest.raises(cfcore.CfcoreError, match="A list of 100,000,000 texts"):
        cfcore.run_config(config)
