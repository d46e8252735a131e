"""Linear models on real data: R's numbers to 1e-9, and R's text to the character."""

import numpy as np
import pytest
from helpers import assert_close, dataset, fit_of, fixture, model_id

import slr

CASES = fixture("linear.json")["cases"]


def new_rows(case):
    if "new_rows" in case:
        rows = np.array(case["new_rows"]) - 1
        return {name: column[rows] for name, column in dataset(case["data"]).items()}


def below_call(text):
    return text.split("\n\n", 1)[1]


def test_the_fixtures_are_many_and_from_a_recent_r():
    assert len(CASES) >= 60
    assert tuple(map(int, fixture("linear.json")["r_version"].split("."))) >= (4, 5)


@pytest.mark.parametrize("case", CASES, ids=model_id)
def test_numbers(case):
    report = slr.report(fit_of(case), new_rows(case))
    robust = {f"hc{k}_std_errors" for k in range(4)}  # test_robust.py has these
    assert set(report) == {"format", "formula", *robust, *case["report"]}
    assert (report["format"], report["formula"]) == (1, case["formula"])
    for key, expected in case["report"].items():
        if key in ("terms", "anova_terms", "anova_df", "n", "df_residual"):
            assert report[key] == expected
        else:
            # Where the truth is zero R has rounding error, so the floor follows the largest value.
            size = np.nan_to_num(abs(np.array(expected, float))).max()
            floor = 0 if "p_value" in key else 1e-13 * size
            assert_close(report[key], expected, atol=floor, label=key)


@pytest.mark.parametrize("case", CASES, ids=model_id)
def test_text(case):
    fit, text = fit_of(case), case["text"]
    assert below_call(f"{fit}\n") == below_call(text["fit"])
    assert below_call(f"{slr.summary(fit)}\n") == below_call(text["summary"])
    assert f"{slr.anova(fit)}\n" == text["anova"]
    assert f"{slr.confint(fit)}\n" == text["confint"]
    assert f"{slr.coef(fit)}\n" == text["coef"]
    if "vcov" in text and "e-1" not in text["vcov"]:  # R shows a true zero as rounding error
        assert f"{slr.vcov(fit)}\n" == text["vcov"]
    if "prediction" in text:
        assert (
            f"{slr.predict(fit, new_rows(case), 'prediction', weights=1)}\n" == text["prediction"]
        )


@pytest.mark.parametrize(
    "case", fixture("nested.json")["cases"], ids=lambda c: model_id(c["models"][-1])
)
def test_nested_models(case):
    table = slr.anova(*map(fit_of, case["models"]))
    assert_close(table, case["table"])
    assert f"{table}\n" == case["text"]
