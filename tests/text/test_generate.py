import csv
import io
import json
import subprocess
import sys

import pytest

from cfcore import RandomName, RandomWhitespace
from cfcore.cli import main


@pytest.fixture
def generate(capsys):
    def run(*arguments, status=0):
        assert main(["generate", *arguments]) == status
        return capsys.readouterr()

    return run


def test_a_name_gives_what_the_generator_gives_in_python_across_batches(generate):
    out, err = generate("name", "-n", "10003", "--languages", "nl,ru,de", "--seed", "4", "--set", "sex=female")
    assert out.splitlines() == RandomName(["nl", "ru", "de"], "female", seed=4).generate_list(10_003)
    assert err == ""


def test_a_pattern_gives_n_texts_with_new_values_in_each(generate):
    out, _ = generate("{He|She} met {name#1}. {name#1} left.", "-n", "40", "--format", "jsonl")
    rows = list(map(json.loads, out.splitlines()))
    assert len({row["name#1"] for row in rows}) == len(rows) == 40
    assert all(row["text"] == "{0} met {1}. {1} left.".format(row["He|She"], row["name#1"]) for row in rows)
    assert [row["He|She"] for row in rows].count("He") == [row["sex"] for row in rows].count("male") == 20
    assert len({(row["He|She"], row["sex"]) for row in rows}) == 4


def test_a_pattern_without_a_generator_gives_each_text_at_most_once(generate):
    out, err = generate("{a|b} {x}", "--set", 'x=["1", "2"]')
    assert (out, err) == ("a 1\nb 1\na 2\nb 2\n", "Note: There are only 4 texts.\n")
    assert len(set(generate("{0|1|2|3}" * 3, "-n", "60").out.split())) == 60


@pytest.mark.parametrize("value", ["+3161", "1.10", "true", "10 # off", "a=b"])
def test_a_value_stays_as_typed(generate, value):
    assert generate("{x}", "--set", f"x={value}").out == f"{value}\n"


def test_a_typed_number_serves_as_a_parameter(generate):
    assert generate("spaces", "-n", "1", "--set", "min_length=2", "--set", "max_length=2").out == "  \n"


def test_json_lines_are_exact_and_text_keeps_one_line_each(generate):
    texts = RandomWhitespace().generate_list(10)
    assert [json.loads(line)["text"] for line in generate("whitespace", "--format", "jsonl").out.splitlines()] == texts
    out, err = generate("whitespace")
    assert [line.encode().decode("unicode_escape") for line in out.splitlines()] == texts
    assert "written as escapes" in err


@pytest.mark.parametrize("form", ["text", "jsonl"])
def test_nothing_that_a_terminal_obeys_is_printed(generate, form):
    assert not {"\x1b", "\x9b", "\u202e"} & set(generate("{\x1b[2J|\x9b|\u202e}", "--format", form).out)


def test_no_csv_cell_is_a_formula(generate):
    out, err = generate('{=1+1|+31|-2| @a|a,"b"\nc\rd}', "-n", "5", "--format", "csv")
    header, *rows = csv.reader(io.StringIO(out, newline=""))
    assert [row[0] for row in rows] == ["'=1+1", "'+31", "'-2", "' @a", 'a,"b"\nc\rd']
    assert header[1].startswith("'=")
    assert "spreadsheet" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nmae"], "Did you mean 'name'?"),
        (["{name"], "position 0"),
        (["name", "-n", "-1"], "-n: "),
        (["name", "--languages", "xx"], "'xx' is not a known locale"),
        (["digits", "--languages", "nl"], "languages: no such parameter"),
        (["name", "--set", "sex"], "KEY=VALUE"),
        (["name", "--set", "seed=1"], "--seed"),
        (["{a}", "--set", "a=[b, c]"], "Quote each text"),
    ],
)
def test_bad_arguments_exit_with_2(generate, arguments, message):
    out, err = generate(*arguments, status=2)
    assert (out, message in err) == ("", True)


def test_a_reader_may_stop_early():
    command = [sys.executable, "-m", "cfcore", "generate", "digits", "-n", "1000000000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
