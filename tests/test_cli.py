"""`slr fit` as its users run it."""

import json
import subprocess
import sys

import pytest
from helpers import FIXTURES, assert_close, fixture

import slr
from slr.cli import main

CARS, IRIS, LAKE = (
    str(FIXTURES / "data" / f"{name}.csv") for name in ("cars", "iris", "LakeHuron")
)
IN_R = fixture("linear.json")["cases"][0]  # dist ~ speed, predicted at speeds of 4, 15 and 25
AT = "--at", "speed=4", "--at", "SPEED = 15", "--at", "speed=25"


def test_the_main_job_prints_rs_text():
    output = subprocess.check_output(
        [sys.executable, "-m", "slr", "fit", CARS, "dist ~ speed", *AT], text=True
    )
    assert IN_R["text"]["summary"].split("\n\n", 1)[1] in output
    assert all(IN_R["text"][part] in output for part in ("confint", "anova", "prediction"))
    assert (
        "95% confidence interval for the mean response at speed = 4; speed = 15; speed = 25:"
        in output
    )


@pytest.mark.parametrize("flags", [["--json"], ["--json", "--exact"]])
def test_json(capsys, flags):
    assert main(["fit", CARS, "dist ~ speed", *AT, *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    for key in "coefficients", "p_values", "prediction_upper":
        assert_close(report[key], IN_R["report"][key])


def test_options(capsys):
    formula, at = (
        "Sepal.Length ~ Species + Petal.Width",
        ["--at", "Species=setosa,Petal.Width=1", "--at", "Species=virginica"],
    )
    options = ["--weights", "Sepal.Width", "--subset", "Species != 'versicolor'", "--level", "0.9"]
    assert main(["fit", IRIS, formula, *at, *options]) == 2
    assert "Add 'Sepal.Width' to the new rows" in capsys.readouterr().err
    assert main(["fit", IRIS, formula, *at, "--at", "Sepal.Width=3", *options]) == 0
    output = capsys.readouterr().out
    assert "Weighted Residuals" in output and "on 97 degrees" in output and " 5 %" in output
    assert "Petal.Width = 1, Sepal.Width = 3; Species = virginica, Petal.Width = 1," in output


def test_explain_plot_and_order(capsys, tmp_path):
    for extra in [], ["--order", "2,0,0"]:
        picture = tmp_path / f"{len(extra)}.png"
        assert (
            main(
                [
                    "fit",
                    LAKE,
                    "value ~ time",
                    "--at",
                    "time=1973",
                    "--explain",
                    "--plot",
                    str(picture),
                    *extra,
                ]
            )
            == 0
        )
        assert picture.read_bytes().startswith(b"\x89PNG")
        assert ("ar2" in capsys.readouterr().out) == bool(extra)


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["nothing.csv", "y ~ x"], "Cannot read nothing.csv"),
        ([CARS, "dist ~ sped"], "Did you mean 'speed'"),
        ([CARS, "dist ~ speed", "--at", "8"], "as in x=8"),
        ([CARS, "dist ~ speed", "--at", "speed=fast"], "'fast'"),
        ([CARS, "dist ~ speed", "--at", "dist=3"], "no column 'speed'"),
        ([CARS, "dist ~ speed", "--level", "95"], "0.95"),
        ([CARS, "dist ~ speed", "--no-time"], "need --order"),
        ([CARS, "dist ~ speed", "--time", "speed"], "need --order"),
        ([CARS, "dist ~ speed", "--nrows", "0"], "nrows"),
        ([CARS, "dist ~ speed", "--names="], "names"),
        ([CARS, "dist ~ speed", "--order", "1"], "P,D,Q"),
        ([CARS, "dist ~ speed", "--order", "1,0,0", "--exact"], "linear models"),
        ([CARS, "dist ~ speed", "--order", "1,0,0", "--weights", "dist"], "--weights"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(capsys, arguments, words):
    assert main(["fit", *arguments]) == 2
    out, err = capsys.readouterr()
    assert out == "" and err.startswith("slr: error:") and words in err


def test_warnings_are_one_line(capsys, tmp_path):
    (tmp_path / "a.csv").write_text("y,g\n1,a\n2,A\n4,b\n3,b\n")
    assert main(["fit", str(tmp_path / "a.csv"), "y ~ factor(g)"]) == 0
    assert capsys.readouterr().err.startswith("slr: warning: The levels 'a', 'A' of factor(g)")


def test_usage(capsys):
    assert (main([]), main(["fits"]), main(["--help"]), main(["--version"])) == (2, 2, 0, 0)
    assert "fit FILE FORMULA" in capsys.readouterr().out


def coefficients(capsys, tmp_path, text, *words):
    (tmp_path / "a.csv").write_text(text)
    assert main(["fit", str(tmp_path / "a.csv"), *words]) == 0
    return json.loads(capsys.readouterr().out)["coefficients"]


def test_na_skip_and_tol(capsys, tmp_path):
    text = "a,b\n1,2\nx,y\n1,2\n2,4\n3,5\n-999.0,1\n4,4\n5,5\n6,x\n"
    options = "--json", "--skip", "2", "--na=-999", "--na", "x"
    assert_close(coefficients(capsys, tmp_path, text, "y ~ x", *options), [2.2, 0.6])
    far = "y ~ I(x + 1e9)", *options
    assert_close(coefficients(capsys, tmp_path, text, *far)[1], 0.6)
    assert_close(coefficients(capsys, tmp_path, text, *far, "--tol", "1e-7"), [4, None])


def test_time_options_reach_arima(monkeypatch):
    given = []

    def arima(formula, data, order, subset, **options):
        given.append(options)
        raise slr.InputError("That is far enough.")

    monkeypatch.setattr(slr, "arima", arima)
    words = ["fit", LAKE, "value ~ 1", "--order", "1,0,0"]
    for extra in [], ["--time", "time"], ["--no-time"]:
        main([*words, *extra])
    assert given == [{}, {"time": "time"}, {"time": False}]
    with pytest.raises(SystemExit):
        main([*words, "--time", "time", "--no-time"])


def test_exact_keeps_every_digit_of_the_file(capsys, tmp_path):
    rows = "".join(f"1700000000.00000000{x},{y}\n" for x, y in enumerate([2, 4, 5, 4, 5]))
    assert coefficients(capsys, tmp_path, "x,y\n" + rows, "y ~ x", "--exact")[1] == 6e8


def test_a_year_is_not_a_date(capsys, tmp_path):
    (tmp_path / "a.csv").write_text("date,y\n2020-01,2\n2020-02,4\n2020-03,5\n")
    words = ["fit", str(tmp_path / "a.csv"), "y ~ date", "--at"]
    assert main([*words, "date=2023"]) == 2 and "fitted as dates" in capsys.readouterr().err
    assert main([*words, "date=2023-01"]) == 0 and "2023-01-01" in capsys.readouterr().out
