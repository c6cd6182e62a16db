"""A change to anything that a model depends on is seen, and nothing else."""

import importlib
import sys
import time
import types

import numpy as np
import pytest

from cfcore.work.fingerprint import content_of, fingerprint

FITTED = """
import sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from cfcore.work.fingerprint import fingerprint
for ending, C in (("a", 1), ("b", 1), ("a", 2)):
    exec(f"def clean(text): return text + {ending!r}")
    model = make_pipeline(TfidfVectorizer(preprocessor=clean), RandomForestClassifier(5 * C, random_state=0))
    print(fingerprint(GridSearchCV(model, {}, cv=2).fit(["good day", "bad day"] * 2, [1, 0] * 2).predict))
"""


def test_a_model_fitted_anew_is_known_again_unless_its_data_or_code_differ(python):
    first, second = (python("-c", FITTED).stdout.split() for _ in range(2))
    assert (first, len(set(first))) == (second, 3)


def test_a_keras_model_is_known_by_its_layers_and_weights_whatever_the_time(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    keras = pytest.importorskip("keras")

    def built(weight=1, activation="softmax", **attributes):
        keras.utils.clear_session()
        model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(2, activation, use_bias=False)])
        model.set_weights([np.full((1, 2), weight)])
        vars(model.layers[0]).update(attributes)
        return fingerprint(model.predict)

    first = built()
    time.sleep(1)
    assert built() == first
    own = (built(activation=lambda x: x), built(activation=lambda x: x * 5))
    assert len({first, built(weight=2), built(activation="sigmoid"), built(scale=2), *own}) == 6
    assert len({fingerprint(torch.ones(2, dtype=kind)) for kind in (torch.bfloat16, torch.float32)}) == 2


def test_what_cannot_be_pickled_is_never_taken_for_the_same():
    endless = (n for n in range(9))
    assert fingerprint(lambda: next(endless)) != fingerprint(lambda: next(endless))


@pytest.mark.parametrize(
    "source",
    [
        "class M:\n rules = [1]\n def add(self): self.rules.append(0)\nmodel = M()",
        "RULES = [1]\ndef model(): RULES.append(0); return RULES[0]",
        "import collections\nmodel = collections.defaultdict(lambda: 1)",
        "import typing\nclass M(typing.NamedTuple):\n a: int\n def f(self): return 1\nmodel = M(0)",
        "import functools\nclass M: ...\nmodel = functools.update_wrapper(M(), len); model.w = 1",
        "import functools\n@functools.cache\ndef load(): return 1\nmodel = functools.partial(lambda: load())",
        "def model(): ...\nmodel.w = 1",
        "import types\nmodel = types.SimpleNamespace(own=types.ModuleType('own')); model.own.w = 1",
        "import numba\nmodel = numba.njit(lambda: 1)",
        "import numba, types\nmodel = types.SimpleNamespace(features=[numba.njit(lambda: 1)])",
        "import shutil\nmodel = shutil.ignore_patterns('1')",
        "import cfcore\nclass D(cfcore.Distance):\n def between(self, a, b): ...\nmodel = D(); model.w = 1",
        "model = {n: [n] for n in range(999)} | {'w': 1}",
    ],
)
def test_a_change_anywhere_in_a_model_is_seen_and_nothing_else(source, monkeypatch):
    def built(text):
        monkeypatch.setitem(sys.modules, "mine", module := types.ModuleType("mine"))
        exec(text, vars(module))
        return fingerprint(module.model)

    assert built(source) == built(source) != built(source.replace("1", "2"))


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A project's folder, with libraries in a folder beside it."""
    for name in ("project/here", "site-packages"):
        (tmp_path / name).mkdir(parents=True)
        monkeypatch.syspath_prepend(tmp_path / name)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project" / "here"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    importlib.invalidate_caches()


@pytest.mark.parametrize(
    ("source", "file"),
    [
        ("def model(): return load('here/w.pt')", "w.pt"),
        ("import functools\n@functools.cache\ndef w(): return load(HERE / 'w.pt')\ndef model(): w()", "w.pt"),
        ("NAME = 'w.pt'\ndef model(): return load(HERE / NAME)", "w.pt"),
        ("FILE = HERE / 'w.pt'\ndef model(): return load(FILE)", "w.pt"),
        ("def model(name='w.pt'): return load(HERE / name)", "w.pt"),
        ("class M: ...\nmodel = M(); model.file = str(HERE / 'w.pt')", "w.pt"),
        ("def model(): return load(HERE / 'deep' / 'er' / 'w.pt')", "deep/er/w.pt"),
        ("def model(): return load(HERE.parent / 'models' / 'w.pt')", "../models/w.pt"),
        ("def model(): return load(f'{HERE}/w.pt')", "w.pt"),
        ("def model(n): return load(f'{HERE}/fold{n}.pt')", "fold1.pt"),
        ("def model(): return [load(HERE / name) for name in ('v.pt', 'w.pt')]", "w.pt"),
        ("def model(): return load(HERE / '.cache' / 'w.pt')", ".cache/w.pt"),
        ("def model(): return load(HERE / 'link' / 'w.pt')", "../../elsewhere/w.pt"),
        ("def model(name): return load(f'{name}.npz')", "w.npz"),
        ("def model(): sys.path.append('src'); import net", "src/net.py"),
        ("def model(): import loader", "w.pt"),
        ("def model(): import loader", "inner.py"),
        ("def model():\n from src.net import W", "src/net.py"),
        ("def model():\n from . import net", "own/net.py"),
        ("def model(): import library", "../../site-packages/library/net.py"),
    ],
)
def test_what_a_model_loads_or_imports_when_called_is_seen_but_not_its_log(source, file, here):
    write(here / "loader.py", "import inner, loader, absent\nW = load('w.pt')")
    write(here / "own" / "__init__.py", "")
    write(here / "mine.py", "")
    (elsewhere := here.parents[1] / "elsewhere").mkdir()
    (here / "link").symlink_to(elsewhere)
    scope = {"__name__": "own.mine", "HERE": here}
    exec(compile(f"{source}\nmodel.log = 'calls.log'", here / "mine.py", "exec"), scope)

    def after(name, content):
        write(here / name, content)
        return fingerprint(scope["model"])

    first = after(file, "1")
    assert first == after(file, "1") == after("calls.log", "1") == after(f"store/a-seed0-{'0' * 16}.npz", "1")
    assert after(file, "2") != first
    assert not {"loader", "src", "own", "library"} & sys.modules.keys()


def test_a_library_is_known_by_its_installed_files_whether_or_not_it_is_imported(here, python):
    site = here.parents[1] / "site-packages"
    write(site / "library" / "__init__.py", "")
    script = "from cfcore.work.fingerprint import fingerprint as f\ndef m(): import library\nprint(f(m), m() or f(m))"

    def installed(digest):
        write(site / "library-1.dist-info" / "RECORD", f"library/weights.bin,sha256={digest},1\n")
        return set(python("-c", script, path=site).stdout.split())

    first, again, rebuilt = map(installed, "aab")
    assert (len(first), again, first & rebuilt) == (1, first, set())


def test_a_notebooks_weights_are_looked_for_below_the_working_folder(here):
    exec(compile("def model(): load(Path('here') / 'w.pt')", "/absent/kernel/1.py", "exec"), scope := {})
    before = fingerprint(scope["model"])
    write(here / "w.pt", "1")
    assert fingerprint(scope["model"]) == fingerprint(scope["model"]) != before


def test_a_module_that_was_edited_after_python_imported_it_is_in_doubt(here):
    exec("def model(): import edited", scope := {})
    write(here / "edited.py", "W = 1")
    before = content_of(model := scope["model"])
    model()
    assert content_of(model) == before
    write(here / "edited.py", "W = 2")
    assert content_of(model) is None
    del sys.modules["edited"]
    assert content_of(model) not in (None, before)
