"""Attack the SST-2 DistilBERT with three typos, beside TextAttack's DeepWordBug: ``worst_case.py CSV [TEXTS]``.

The file has the columns ``text`` and ``label``, with 1 for positive. This needs the ``hf`` extra, and builds an
environment for TextAttack. Exits with 1 if a target is missed.
"""

import csv
import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from processes import install, python_of, timed

PEER = python_of("textattack")
NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
EDITS, SEED = 3, 2024


class Classifier:
    """Gives probabilities, and counts its rows."""

    def __init__(self):
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(NAME)
        self.model = AutoModelForSequenceClassification.from_pretrained(NAME).eval()
        self.rows = 0

    def __call__(self, texts):
        import torch

        self.rows += len(texts)
        order, probabilities = np.argsort(list(map(len, texts))), np.empty((len(texts), 2))
        for rows in np.split(order, range(32, len(texts), 32)):
            batch = self.tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
            with torch.inference_mode():
                probabilities[rows] = self.model(**batch).logits.double().softmax(dim=1).numpy()
        return probabilities


def with_cfcore(texts, labels, model):
    from cfcore import worst_case

    result = worst_case(texts, model, "add_typos", EDITS, labels=labels)
    rows, cases = model.rows, result.cases
    for source, edits, before in zip(texts, cases["edits"], cases["prediction_original"], strict=True):
        if edits:  # All of them flip the label, and none can be left out.
            parts = [edits, *([each for each in edits if each != edit] for edit in edits)]
            answers = model([edited(source, part) for part in parts]).argmax(axis=1).tolist()
            assert answers == [1 - before] + [before] * len(edits), source
    return [count or 0 for count in cases["edit_count"]], rows


def edited(text, edits):
    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    return text


def with_textattack(texts, labels, model):
    import nltk

    # As cfcore does, it may edit any word, so its list of stop words is empty. It needs none of NLTK's other data.
    nltk.download = lambda *_, **__: None
    nltk.data.path.insert(0, folder := tempfile.mkdtemp())
    (stop_words := Path(folder, "corpora", "stopwords")).mkdir(parents=True)
    (stop_words / "english").touch()
    os.environ["TA_CACHE_DIR"] = folder
    import textattack

    class Wrapper(textattack.models.wrappers.ModelWrapper):
        def __call__(self, texts):
            return model(texts)

    (wrapper := Wrapper()).model = model.model
    textattack.shared.utils.set_seed(0)
    attack = textattack.attack_recipes.DeepWordBugGao2018.build(wrapper)
    attack.constraints.append(textattack.constraints.overlap.MaxWordsPerturbed(max_num_words=EDITS))
    results = list(map(attack.attack, texts, labels))
    flipped = (isinstance(result, textattack.attack_results.SuccessfulAttackResult) for result in results)
    changed = (
        result.original_result.attacked_text.words_diff_num(result.perturbed_result.attacked_text) for result in results
    )
    return [count * flip for count, flip in zip(changed, flipped, strict=True)], model.rows


def work(tool, path, count):
    with Path(path).open(encoding="utf-8", newline="") as file:
        labelled = {row["text"]: int(row["label"]) for row in csv.DictReader(file)}
    texts = random.Random(SEED).sample([text for text in labelled if 5 <= len(text.split()) <= 20], int(count))
    model = Classifier()
    texts = [text for text, p in zip(texts, model(texts), strict=True) if p.argmax() == labelled[text]]
    model.rows, started = 0, time.process_time()
    attack = {"cfcore": with_cfcore, "textattack": with_textattack}[tool]
    edits, rows = attack(texts, [labelled[text] for text in texts], model)
    print(json.dumps({"edits": edits, "rows": rows, "seconds": time.process_time() - started}))


def main(path, count="400"):
    install(PEER, ["torch==2.13.0"], ["transformers==4.57.6", "flair==0.15.1", "datasets==5.0.1", "textattack==0.3.11"])
    print("\n| Tool | Texts | Flip within 1 edit | 2 | 3 | Rows a text | CPU seconds a text |\n" + "|---" * 7 + "|")
    for tool, python in (("textattack", PEER), ("cfcore", sys.executable)):
        run = json.loads(timed([python, __file__, "--work", tool, path, count], 1)[1].splitlines()[-1])
        edits = np.array(run["edits"])
        rates, rows = [np.mean((edits > 0) & (edits <= most)) for most in (1, 2, 3)], run["rows"] / len(edits)
        cells = [
            tool,
            len(edits),
            *(f"{rate:.1%}" for rate in rates),
            f"{rows:.1f}",
            f"{run['seconds'] / len(edits):.2f}",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    return 0 if rates[-1] >= 0.85 and rows <= 40 else 1


if __name__ == "__main__":
    sys.exit(work(*sys.argv[2:]) if sys.argv[1] == "--work" else main(*sys.argv[1:]))
