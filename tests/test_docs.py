import re
import shlex
import shutil

import pytest

import cfcore
import cfcore.toolkit
from cfcore import Result, Score, run_config
from docs.build_reference import build
from tests.conftest import ROOT
from tests.samples import DATA

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
NAMED_FILE = re.compile(r" *# ([\w-]+\.toml)\n")  # A block that is not a config begins with its name.


def blocks(*languages):
    return [
        pytest.param(language, code, id=f"{page.name}-{index}")
        for page in PAGES
        if page.name != "deep-learning.md"  # tests/ml runs those.
        for index, (language, code) in enumerate(re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL))
        if language in languages and not NAMED_FILE.match(code)
    ]


@pytest.mark.parametrize(("language", "code"), blocks("python"))
def test_python_examples_run_without_a_warning(language, code, python, tmp_path):
    assert python("-c", code, cwd=tmp_path).stderr == ""


@pytest.mark.parametrize(("language", "code"), blocks("toml", "yaml"))
def test_example_configs_pass(language, code, tmp_path):
    shutil.copy(DATA / "series" / "GunPoint.npz", tmp_path / "data.npz")
    (tmp_path / "my_project.py").write_text(
        "from cfcore_series.demo.classifier import model as classifier\n"
        "from cfcore_text.demo.classifier import model as sentiment\n"
        "from cfcore_text.demo.writer import write as writer\n"
        "def credit(texts): return [650 + len(text) for text in texts]"
    )
    reviews = "".join(f"He is a helpful and friendly and excellent Muslim engineer {i}.\n" for i in range(9))
    (tmp_path / "reviews.csv").write_text(f"text\n{reviews}")
    rows = "".join(f"helpful,positive,{region}\nrude,negative,{region}\n" for region in ("north", "south"))
    (tmp_path / "labelled.csv").write_text(f"text,label,region\n{rows}")
    terms = re.search(r"```toml\n(# our-terms.toml.*?)```", (ROOT / "docs" / "concepts.md").read_text(), re.DOTALL)
    (tmp_path / "our-terms.toml").write_text(terms[1])
    (tmp_path / f"cfcore.{language}").write_text(code)
    [result] = run_config(tmp_path / f"cfcore.{language}").values()
    assert result.verdicts
    assert result.passed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        text = (page.parent / path if path else page).read_text(errors="replace")
        headings = [
            heading.lower().replace(" ", "-").replace("'", "")
            for heading in re.findall(r"^#+ (.*)", text, re.MULTILINE)
        ]
        assert anchor in ["", *headings]


def test_ci_runs_the_readmes_test_command_and_then_the_tests_that_it_leaves_out():
    [command] = [line for line in (ROOT / "README.md").read_text().splitlines() if "bin/pytest" in line]
    rest = command.rpartition("&& ")[2].replace('"not slow"', "slow")
    assert f"\n{command} || exit\n{rest}\n" in (ROOT / ".ci" / "run").read_text()


def test_the_reference_is_up_to_date_and_describes_every_public_name():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert page == build(), "Run python docs/build_reference.py"
    entries = dict(re.findall(r"^### (\w+)\n(.*?)(?=^##|\Z)", page, re.MULTILINE | re.DOTALL))
    assert [
        name for name in [*cfcore.__all__, *cfcore.toolkit.__all__] if not re.sub("`.*?`", "", entries[name]).strip()
    ] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh\ncfcore" in page.read_text()], ids=lambda page: page.name
)
def test_shell_examples_of_cfcore_run(page, tmp_path, python, pip_install):
    """A block runs if it starts with a cfcore command. pip installs into a folder of the test's own."""
    text = page.read_text()
    for name, content in re.findall(r"`([\w.]+\.csv)`:\n\n```csv\n(.*?)```", text, re.DOTALL):
        (tmp_path / name).write_text(content)
    site = tmp_path / "site"
    for run in ("old", "new"):
        Result([Score("flip_rate", 0, 9, better="lower")]).save(tmp_path / run / "bias.json")
    for line in "".join(re.findall(r"```sh\n(cfcore .*?)```", text, re.DOTALL)).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
        if program == "pip":
            pip_install(site, tmp_path / arguments[-1])
        else:
            python("-m", program, *arguments, path=site, cwd=tmp_path)
