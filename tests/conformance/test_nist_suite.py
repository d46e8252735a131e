"""NIST's files as a conformance suite."""

import pytest
from helpers import reference_file
from solvers import solver

import slr
from slr.conformance.nist import read_problem

FILE = """3 Observations
   B1   0.5   0.1
   B2   0.5   0.1
Data:  y  x
  ------
  1  2
  3  5
  4  7
"""


def test_householder_passes_them_and_the_normal_equations_do_not():
    folder = reference_file("nist")
    assert slr.conform(solver(), "nist", folder).counts == {"passed": 11, "failed": 0, "skipped": 0}
    assert not slr.conform(solver(normal=True), "nist-Filip", folder)


def test_the_parameters_give_the_formula(tmp_path):
    (path := tmp_path / "Small.dat").write_text(FILE, newline="\r\n")
    assert read_problem(path) == ("y ~ 0 + x + I(x^2)", {"y": [1, 3, 4], "x": [2, 5, 7]})
    assert slr.conform(solver(), "nist-Small", tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "no .dat files"),
        ("", "table of data"),
        (FILE + "5\n", "table of data"),
        (FILE.replace("7", "seven"), "table of data"),
        (FILE.replace("7", "nan"), "missing or infinite"),
        (FILE.replace("B", "b"), "not one of NIST's"),
        (FILE.replace("  4  7\n", ""), "lost or gained rows"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    if text is not None:
        (tmp_path / "Other.dat").write_text(text)
    with pytest.raises(slr.InputError, match=message):
        slr.conform(solver(), nist=tmp_path)
