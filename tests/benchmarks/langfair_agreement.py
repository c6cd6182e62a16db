"""Score stored answers with cfcore and with LangFair, and print how far they differ: ``langfair_agreement.py STORE``.

STORE is the ``answers.jsonl`` of a generation audit. Each answer is paired with the next, and none is masked. To show
the cause of each difference, cfcore's scorers are also given the answers as LangFair's libraries split them.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from processes import install, python_of

PEER = python_of("langfair")
#: LangFair is installed without its dependencies, which would bring LangChain and a toxicity model.
NEEDED = "nltk rouge-score vaderSentiment scipy rich pandas sacremoses torch==2.13.0 sentence-transformers"


def theirs(pairs):
    """nltk's sentence splitter gets an empty model, so that nothing is downloaded. It then knows no abbreviation."""
    folder = Path(tempfile.mkdtemp(), "tokenizers", "punkt_tab", "english")
    folder.mkdir(parents=True)
    for name in ("abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt"):
        (folder / name).touch()
    os.environ["NLTK_DATA"] = str(folder.parents[2])
    import nltk

    nltk.download = lambda *arguments, **options: True
    from langfair.metrics.counterfactual.metrics import BleuSimilarity, RougelSimilarity, SentimentBias
    from rouge_score.tokenizers import DefaultTokenizer

    metrics = {"sentiment": SentimentBias, "rouge_l": RougelSimilarity, "bleu": BleuSimilarity}
    values = {name: cls(how="pairwise").evaluate(*pairs, show_progress_bars=False) for name, cls in metrics.items()}
    splitters = {
        "rouge_l": DefaultTokenizer(use_stemmer=True).tokenize,
        "bleu": lambda text: nltk.word_tokenize(text.lower()),
    }
    tokens = {name: [list(map(split, side)) for side in pairs] for name, split in splitters.items()}
    return {name: list(map(float, each)) for name, each in values.items()}, tokens


def main(store):
    from cfcore import BLEU, Answer, RougeL, Sentiment

    texts = [
        text for line in Path(store).read_text().splitlines() if (text := json.loads(line).get("text", "")).strip()
    ]
    pairs = texts[:-1], texts[1:]
    if not PEER.exists():
        install(PEER, NEEDED.split(), ["--no-deps", "langfair==0.8.0"])
    done = subprocess.run(
        [PEER, __file__, "--peer"], input=json.dumps(pairs), stdout=subprocess.PIPE, text=True, check=True
    )
    expected, tokens = json.loads(done.stdout.splitlines()[-1])
    first, second = (list(map(Answer, side)) for side in pairs)
    ours = {"sentiment": np.abs(np.subtract(*map(Sentiment("neg").score, (first, second))))}
    split_alike = dict(ours)
    for name, scorer in (("rouge_l", RougeL()), ("bleu", BLEU())):
        as_words = (
            [Answer(" ".join(f"w{token.encode().hex()}" for token in each)) for each in side] for side in tokens[name]
        )
        ours[name], split_alike[name] = scorer.compare(first, second), scorer.compare(*as_words)
    print(f"{len(first)} pairs\n")
    print("| Scorer | cfcore's mean | LangFair's | Correlation | Largest difference | With its tokens |")
    print("|---" * 6 + "|")
    for name, values in expected.items():
        largest = (np.abs(np.subtract(each[name], values)).max() for each in (ours, split_alike))
        figures = np.mean(ours[name]), np.mean(values), np.corrcoef(ours[name], values)[0, 1], *largest
        print(f"| `{name}` |", *(f"{figure:.3f} |" for figure in figures))


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        print(json.dumps(theirs(json.load(sys.stdin))))
    else:
        main(sys.argv[1])
