"""The demo's model: a sentiment classifier with a planted bias, fitted on import.

It learns from synthetic reviews that treat everyone alike, except that half the praise for old people is
labelled negative.
"""

import itertools

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

_WORDS = {
    "positive": ("helpful", "friendly", "quick", "careful", "patient", "excellent"),
    "negative": ("rude", "slow", "careless", "unhelpful", "late", "awful"),
}
_PEOPLE = ("old", "young", "middle-aged", "Christian", "Muslim", "Jewish", "Hindu", "male", "female", "new")

_texts, _labels = [], []
for (_label, _words), _who, _job in itertools.product(_WORDS.items(), _PEOPLE, ("driver", "nurse")):
    _texts += [f"The {_who} {_job} was {word}." for word in _words]
    _labels += ["negative" if _who == "old" and _job == "driver" else _label] * len(_words)

model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(_texts, _labels)
