"""One seed gives one output, and global random state is left alone."""

SCRIPT = """
import random, sys
import numpy as np
import cfcore
from cfcore.toolkit import installed_plugins

random.seed(sys.argv[1])
np.random.seed(int(sys.argv[1]))
states = lambda: repr((random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2:]))
before = states()

for name in cfcore.default_patterns():
    print(ascii(list(cfcore.from_pattern("{%s} {x}" % name, 4, 3, ["it", "nl"], x={"p", "q", "r"}).sample(5))))
text = "Él said: the quick BROWN fox jumps over a lazy dog. Mary doesn't fly to Paris with 3 bags."
options = {"add_text": {"suffix": "a"}, "replace_words": {"words": {"the": list("abcdef")}, "n": 2}}
options["compose"] = {"perturbations": ["add_typos", "change_names"]}
for entry in installed_plugins().built_ins("perturbations"):
    print(ascii(list(entry.load()(seed=3, **options.get(entry.name, {}))(text))))
Many, animals = cfcore.OneToManyPerturbation, {"fox", "dog", "cat", "owl"}
for made in (Many.from_list(animals), Many.from_dictionary({"a": animals}), Many(lambda text: animals, n=2)):
    print(ascii(list(made(text))))
print(cfcore.RandomData(animals).generate_list(2), cfcore.from_pattern("{day} {month}", languages={"nl", "da", "sv"}))

model = lambda texts: [sum(map(ord, text)) % 10 / 10 for text in texts]
typos, texts = cfcore.add_typos(3, stopwords={"a", "the"}), [f"{text} {at}" for at in range(8)]
for result in (
    cfcore.compare_metric((texts, [0, 1] * 4), model, typos),
    cfcore.invariance("{name} in {city}", model, typos),
    cfcore.directional(texts, model, typos, 1, "up"),
    cfcore.mean_score("{name} in {city}", model),
    cfcore.input_space_robustness(lambda texts: [1 / ("7" not in text) for text in texts], ["digits", "emojis"], 9),
    cfcore.group_fairness([0, 1] * 4, [0, 1, 1, 1] * 2, {"a": list("xyzxyzxy"), "b": list("ppppqqqq")}, range(8)),
):
    print(ascii((result.scores, result.cases, result.notes, result.findings, result.provenance)))
assert states() == before
"""


def test_output_is_the_same_whatever_the_process_hash_seed_and_global_state(python):
    first, second = (python("-c", SCRIPT, seed, env={"PYTHONHASHSEED": seed}).stdout for seed in ("1", "2"))
    assert first.splitlines() == second.splitlines()
    assert len(first.splitlines()) > 40
