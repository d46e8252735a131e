"""Near spellings, and text for a console that lacks the symbols."""

import os
import subprocess
import sys

import pytest

from slr.base.spelling import is_slip_for

PROGRAM = """
import slr
data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5], "名": [1, 0, 0, 1, 1]}
for fit in slr.lm("y ~ x", data), slr.lm("y ~ x + 名", data), slr.arima("y ~ x", data, (1, 0, 0)):
    print(slr.explain(fit), repr(slr.interpret(fit)))
slr.check({"slope_se": 0.2449}, "y ~ x", data)
"""


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_explanations_survive_a_narrow_pipe(encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    run = subprocess.run([sys.executable, "-c", PROGRAM], env=environment, capture_output=True)
    assert run.returncode == 0, run.stderr
    text = run.stdout.decode(encoding)
    assert "b1 = Sxy / Sxx = 6 / 10 = 0.6" in text and "b0 = ybar - b1" in text


@pytest.mark.parametrize("name", ["plyr", "dbplyr", "dplyr2", "dplyr_extra"])
def test_a_package_named_after_another_is_no_slip(name):
    assert not is_slip_for(name, "dplyr") and is_slip_for("dpylr", "dplyr")
