"""The encodings of a result's cases: they are small, exact, and refused if damaged."""

import json
import math
import pickle
import random
import tracemalloc
import zlib
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore import CounterfactualBiasDetector, InputError, LazyColumn, Result, add_typos, diff_results, invariance
from cfcore.result import decoding, encoding

HIGH, LOW = "\ud83d", "\ude00"
TEXTS = st.text(st.sampled_from(["a", "b", " ", "é", "😀", HIGH, LOW, "\x1f", "\0", '"', "\\", "\n"]), max_size=40)
ALIKE = st.sampled_from([1, 1.0, True, "1", 0, 0.0, -0.0, False, "", None, "None", math.nan, "nan", -math.inf, 2**70])
KEYS = st.sampled_from(["a", "1", 1, None, (1, "a"), "$float", "$tuple", "$items", "$pieces", HIGH + LOW])
CELLS = st.recursive(
    ALIKE | TEXTS | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=3,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("storage") / "r.json"


def exactly(cases):
    """As text, types differ, NaN equals itself, and two surrogates are not one character."""
    return [(name, list(map(repr, cells))) for name, cells in cases.items()]


def stored(path):
    return json.loads(path.read_text("ascii"), parse_constant=pytest.fail)["cases"]


def always_encoded():
    return mock.patch.object(encoding, "_WORTHWHILE", -math.inf)


def assert_round_trip(cases, path):
    with always_encoded():
        written = Result([], cases).save(path).read_bytes()
        assert exactly((loaded := Result.load(path)).cases) == exactly(cases)
        assert loaded.save(path).read_bytes() == written
    return stored(path)


@given(st.lists(st.tuples(st.tuples(CELLS, ALIKE, st.floats(), TEXTS), st.integers(1, 5)), max_size=5))
@settings(max_examples=60)
def test_any_cells_come_back_with_their_types(path, runs):
    rows = [row for row, count in runs for _ in range(count)]
    assert_round_trip({name: [row[at] for row in rows] for at, name in enumerate("abcd")}, path)


@st.composite
def variants(draw):
    source = text = draw(TEXTS) + draw(st.sampled_from(["", "the same words again " * 60])) + draw(TEXTS)
    for start, length, new in draw(st.lists(st.tuples(st.integers(0, 1400), st.integers(0, 30), TEXTS), max_size=3)):
        start %= len(text) + 1
        text = text[:start] + new + text[start + length :]
    return source, text


@given(
    st.lists(variants(), min_size=1, max_size=3),
    st.booleans(),
    st.lists(st.tuples(CELLS, st.none() | CELLS), max_size=1),
)
@settings(max_examples=80)
def test_edited_texts_and_pairs_come_back_beside_any_other_cell(path, rows, paired, others):
    rows = [tuple((text[:9], text[9:]) if paired else text for text in row) for row in rows] + others
    assert_round_trip({"source": [source for source, _ in rows], "text": [text for _, text in rows]}, path)


def test_an_edit_may_split_two_surrogates_or_join_them(path):
    sources = [f"{HIGH}{LOW} and a long enough tail x", f"{HIGH}-{LOW} and a long enough tail", "😀 is one character"]
    texts = [f"{HIGH}-{LOW} and a long enough tail y", f"{HIGH}{LOW} and a long enough tail", "😀 is one letter"]
    assert assert_round_trip({"source": sources, "text": texts}, path)["text"]["base"] == "source"


def prose(seed, words, space=" "):
    rng = random.Random(seed)
    return space.join("".join(rng.choices("etaoinshr猫犬", k=rng.randint(2, 8))) for _ in range(words))


def swapped(words, space=" ", mentions=2):
    """20 texts, each with 100 variants."""
    sources = [[prose(f"{text} {part}", words, space) for part in range(mentions + 1)] for text in range(20)]
    rows = [("Muslim".join(parts), f"Group{group}".join(parts)) for parts in sources for group in range(100)]
    return {"source": [source for source, _ in rows], "text": [text for _, text in rows]}


@pytest.mark.parametrize(
    "arranged",
    [
        lambda cases: cases,
        lambda cases: dict(reversed(cases.items())),
        lambda cases: {name: [(text[:50], text[50:]) for text in texts] for name, texts in cases.items()},
        lambda cases: {"shrunk": [text if row % 3 == 2 else None for row, text in enumerate(cases["text"])], **cases},
    ],
    ids=["plain", "source last", "pairs", "with gaps"],
)
@pytest.mark.parametrize("space", [" ", ""])
def test_any_checks_texts_are_stored_once_whatever_the_columns_are_called(path, arranged, space):
    cases = arranged(swapped(40, space))
    written = Result([], cases).save(path).read_text()
    assert written.count(json.dumps("".join(cases["source"][0])[-40:])[1:-1]) == 1
    assert len(written) < len(json.dumps(list(set(cases["source"])))) + 2000 * 40
    assert Result.load(path).cases == cases


@pytest.mark.parametrize("cell", [str, lambda text: (text[:50], text[50:])], ids=["texts", "pairs"])
def test_a_loaded_result_builds_long_texts_only_when_they_are_read(path, cell):
    texts = swapped(200)
    Result([], cases := {name: list(map(cell, column)) for name, column in texts.items()}).save(path)
    tracemalloc.start()
    try:
        loaded = Result.load(path)
        assert tracemalloc.get_traced_memory()[1] < sum(map(len, texts["text"])) / 4
    finally:
        tracemalloc.stop()
    assert isinstance(loaded.cases["text"], LazyColumn)
    assert pickle.loads(pickle.dumps(loaded)).cases == cases
    loaded.cases["source"].reverse()
    assert loaded.cases["text"] == cases["text"]


def model(texts):
    return [[1 - p, p] for p in (zlib.crc32(repr(text).encode()) / 2**32 for text in texts)]


REVIEWS = [f"{prose(seed, 20)}. He is a Muslim, and his wife is too. {prose(-seed, 20)}." for seed in range(1, 13)]
PAIRS = list(zip(REVIEWS, reversed(REVIEWS), strict=True))


@pytest.mark.parametrize(
    "run",
    [
        lambda: CounterfactualBiasDetector().process(REVIEWS, model, None, ["religion"]),
        lambda: CounterfactualBiasDetector().process(PAIRS, model, None, ["religion"]),
        lambda: invariance(REVIEWS, model, add_typos(n=5, rate=0.02)),
    ],
    ids=["bias", "pairs", "invariance"],
)
def test_everything_that_reads_cases_gets_the_same_from_a_loaded_result(path, run, monkeypatch):
    monkeypatch.setattr(decoding._EditedColumn, "_listed_bytes", 0)
    result = run()
    loaded = Result.load(result.save(path))
    assert stored(path)["text"]["base"] == "source_text"
    assert isinstance(loaded.cases["text"], LazyColumn)
    assert exactly(loaded.cases) == exactly(result.cases)
    assert loaded.to_csv() == result.to_csv()
    assert loaded.to_pandas().equals(result.to_pandas())
    assert loaded.export("html") == result.export("html")
    assert repr(diff_results(loaded, result).scores) == repr(diff_results(result, result).scores)


def test_a_large_result_of_pairs_can_be_pickled(monkeypatch):
    monkeypatch.setattr(LazyColumn, "_listed_bytes", 0)
    result = CounterfactualBiasDetector().process(PAIRS[:2], model, None, ["religion"])
    assert pickle.loads(pickle.dumps(result)).cases["text"] == result.cases["text"]


def test_a_secret_is_removed_before_edits_could_split_it(path, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", "sk-zqxjvkw1-qzjxkvw2")
    sources = [f"{prose(row, 30)} sk-zqxjvkw1-" for row in range(200)]
    errors = [f"{source}qzjxkvw2 was refused" for source in sources]
    Result([], {"text": sources, "error": errors, "failure": errors}).save(path)
    assert "base" in stored(path)["error"]
    assert "qzjxkvw2" not in path.read_text()
    redacted = [f"{prose(row, 30)} <redacted-secret> was refused" for row in range(200)]
    assert Result.load(path).cases == {"text": sources, "error": redacted, "failure": redacted}


SOURCE = {"values": ["He ran.", "A cat"], "codes": [0, 1], "runs": [2, 1]}
EDITS = {
    "base": "source",
    "tuples": False,
    "counts": [2, None, 1],
    "retain": [0, 4, 2],
    "delete": [2, 1, 3],
    "insert": {"values": ["She", "!"], "codes": [0, 1, 1]},
}


def load(path, source=SOURCE, text=EDITS, **keys):
    document = json.loads(Result([]).save(path).read_text())
    path.write_text(json.dumps(document | {"n_cases": 3, "cases": {"text": text, "source": source}} | keys))
    return Result.load(path)


def test_columns_mean_what_the_manual_says(path):
    assert exactly(load(path).cases) == exactly(
        {"text": ["She ran!", None, "A !"], "source": ["He ran.", "He ran.", "A cat"]}
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        *(
            ({"source": SOURCE | {"codes": [0, code]}}, "source: a code")
            for code in (2, -1, 1.0, True, None, "1", 2**70)
        ),
        ({"source": SOURCE | {"runs": [2, 2]}}, "source: it has 4 entries in place of 3"),
        *(
            ({"source": SOURCE | {"runs": runs}}, "source: its runs")
            for runs in ([3], [4, -1], [2, 10**12], None, "21")
        ),
        ({"source": {"values": ["a"], "codes": [0, 0]}}, "source: it has 2 entries in place of 3"),
        ({"source": ["He ran."] * 4}, "source: it has 4 entries"),
        *(({"source": each}, "source: it is neither") for each in ("abc", None, {"values": []}, SOURCE | {"zip": 1})),
        ({"source": SOURCE | {"values": ["He ran.", "A ca"]}}, "text: the edits of row 2 go past the end"),
        ({"source": [None, "a", "A cat"]}, "text: the edits of row 0 go past the end"),
        ({"text": EDITS | {"retain": [0, 5, 2]}}, "text: the edits of row 0 go past the end"),
        *(({"text": EDITS | {"delete": [2, each, 3]}}, "text: a length") for each in (-1, 0.5, None, 2**63)),
        *(({"text": EDITS | {"base": base}}, "text: its base") for base in ("text", "other", None, ["source"])),
        ({"text": EDITS | {"counts": [2, 1]}}, "text: it has 2 entries in place of 3"),
        ({"text": EDITS | {"counts": [2, 1, 1]}}, "text: it has 3 entries in place of 4"),
        ({"text": EDITS | {"counts": [3, -1, 1]}}, "text: a count"),
        ({"text": EDITS | {"insert": ["a", 1, "b"]}}, "text: an edit inserts what is not text"),
        ({"text": EDITS | {"tuples": "no"}}, "text: edits must have"),
        ({"text": {"base": "source"}}, "text: edits must have"),
        ({"n_cases": 2}, "source: it has 3 entries in place of 2"),
    ],
)
def test_a_damaged_column_is_refused_when_it_is_loaded(path, damage, message):
    with pytest.raises(InputError, match=f"r.json: damaged at cases.{message}"):
        load(path, **damage)


@pytest.mark.parametrize("cell", ["0.5", True, [], 10**400], ids=["text", "bool", "list", "huge"])
def test_a_float_column_that_holds_something_else_is_refused_by_name(path, cell):
    with pytest.raises(InputError, match="r.json: damaged at cases.source: it must hold floats"):
        load(path, [0.5, 1, cell], float_columns=["source"])
