"""NIST's certified linear regressions, through the oracle and through plain `lm`."""

import runpy

import pytest
from helpers import ROOT, reference_file

import slr
from slr.conformance.nist import read_problem

ACCURACY = runpy.run_path(str(ROOT / "scripts" / "accuracy.py"))
NAMES = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius"]
NAMES += [f"Wampler{k}" for k in range(1, 6)]


@pytest.mark.parametrize("name", NAMES)
def test_the_oracle_has_every_certified_digit(name):
    path = reference_file(f"nist/{name}.dat")
    for key, value, truth in ACCURACY["nist_pairs"](slr.oracle(*read_problem(path)), path):
        assert ACCURACY["has_certified_digits"](value, truth), (key, value, truth)


@pytest.mark.parametrize("name", NAMES)
def test_lm_has_five_and_a_half_digits(name):
    assert min(ACCURACY["lm_digits"](reference_file(f"nist/{name}.dat")).values()) >= 5.5


def test_lm_keeps_all_of_filip_to_seven_digits():
    path = reference_file("nist/Filip.dat")
    assert slr.lm(*read_problem(path)).rank == 11
    assert ACCURACY["lm_digits"](path)["coefficients"] >= 7
