"""The figures printed in the teaching texts that slr follows (README.md credits them)."""

from decimal import Decimal

import numpy as np
from helpers import dataset, reference_file

import slr


def assert_printed(values, printed):
    """Each value rounds to its printed figure."""
    for value, figure in zip(np.ravel(values), printed.split(), strict=True):
        last_place = 10.0 ** Decimal(figure).as_tuple().exponent
        assert abs(value - float(figure)) <= 0.5000001 * last_place, (value, figure)


def assert_summary(fit, quartiles, table, overall):
    """The table is read row by row, with as many columns as the text gives numbers for."""
    found = slr.summary(fit)
    assert_printed(np.quantile(slr.residuals(fit), [0, 0.25, 0.5, 0.75, 1]), quartiles)
    for row, printed in zip(found.coefficients, table, strict=True):
        assert_printed(row[: len(printed.split())], printed)
    assert_printed(
        [found.sigma, found.df_residual, found.r_squared, found.adj_r_squared, found.f_statistic],
        overall,
    )


def course(name):
    return slr.read_csv(reference_file(f"course/{name}.csv"))


def test_greenwood_beers():
    data = course("beersbac")
    fit, eight = slr.lm("BAC ~ Beers", data), {"Beers": [8]}
    table = "-0.012701 0.012638 -1.005 0.332", "0.017964 0.002402 7.480 2.97e-06"
    assert_summary(
        fit,
        "-0.027118 -0.017350 0.001773 0.008623 0.041027",
        table,
        "0.02044 14 0.7998 0.7855 55.94",
    )
    assert_printed(slr.summary(fit).f_p_value, "2.969e-06")
    assert_printed(slr.confint(fit), "-0.03980535 0.01440414 0.01281262 0.02311490")
    found = slr.predict(fit, eight, "confidence", se_fit=True)
    assert_printed(
        [*found.fit[0], found.se_fit[0], found.residual_scale],
        "0.1310095 0.1112681 0.1507509 0.009204354 0.02044095",
    )
    assert_printed(slr.predict(fit, eight, "prediction"), "0.1310095 0.08292834 0.1790906")
    grid = {"Beers": np.linspace(0, 10, 30)[:6]}
    assert_printed(slr.predict(fit, grid), "-0.0127 -0.00651 -0.000312 0.00588 0.0121 0.0183")
    assert_printed(
        slr.predict(fit, grid, "confidence")[:, 1:],
        "-0.0398 0.0144 -0.0320 0.0190 -0.0242 0.0236 "
        "-0.0165 0.0282 -0.00873 0.0329 -0.00105 0.0376",
    )
    assert_printed(
        slr.predict(fit, grid, "prediction")[:, 1:],
        "-0.0642 0.0388 -0.0572 0.0442 -0.0502 0.0496 -0.0433 0.0551 -0.0365 0.0606 -0.0296 0.0662",
    )


def test_greenwood_fires():
    fit = slr.lm("log(hectares) ~ Temperature", course("climateR2"))
    table = "-69.7845 12.3132 -5.667 1.26e-05", "1.3884 0.2165 6.412 2.35e-06"
    assert_summary(
        fit, "-3.0822 -0.9549 0.1210 1.0007 2.4728", table, "1.476 21 0.6619 0.6458 41.12"
    )
    assert_printed(slr.summary(fit).f_p_value, "2.347e-06")
    assert_printed(slr.confint(fit, 0.99), "-104.6477287 -34.921286 0.7753784 2.001499")


def test_greenwood_bozeman():
    data, quartiles, overall = (
        course("BozemanMeanMax"),
        "-3.3779 -0.9300 0.1078 1.1960 5.8698",
        "107 0.5315 0.5271 121.4",
    )
    fit, shifted = slr.lm("meanmax ~ Year", data), slr.lm("meanmax ~ I(Year - 1901)", data)
    celsius = slr.lm("I((meanmax - 32) * (5/9)) ~ I(Year - 1901)", data)
    assert_summary(
        fit,
        quartiles,
        ["-47.35123 9.32184 -5.08 1.61e-06", "0.05244213 0.00476 11.02"],
        f"1.624 {overall}",
    )
    assert_summary(
        shifted, quartiles, ["52.34126 0.31383 166.78", "0.05244 0.00476 11.02"], f"1.624 {overall}"
    )
    table = "11.300703 0.174349 64.82", "0.029135 0.002644 11.02"
    assert_summary(celsius, "-1.8766 -0.5167 0.0599 0.6644 3.2610", table, f"0.9022 {overall}")
    assert_printed(slr.confint(fit), "-65.83068375 -28.87177785 0.04300681 0.06187746")
    assert_printed(slr.confint(shifted)[0], "51.71913822 52.96339150")
    years = {"Year": [2015, 2050]}
    assert_printed(
        slr.predict(fit, years, "confidence"),
        "58.31967 57.7019 58.93744 60.15514 59.23631 61.07397",
    )
    assert_printed(
        slr.predict(fit, years, "prediction")[:, 1:], "55.04146 61.59787 56.80712 63.50316"
    )
    assert slr.permutation_test(fit, "Year", rng=1).p_value == 1 / 1001
    # The text sets no seed. Its ends, from 1,000 resamples, have a standard error of 0.0004.
    assert (
        abs(slr.confint(slr.bootstrap(fit, 5000, rng=1))["Year"] - [0.04326952, 0.06131044]).max()
        < 0.0015
    )


def test_greenwood_infant_mortality():
    fit = slr.lm("infantMortality ~ log(ppgdp)", dataset("UN"))
    table = "155.7698 7.2431 21.51", "-14.8617 0.8468 -17.55"
    assert_summary(fit, "-38.239 -11.609 -2.829 8.122 82.183", table, "18.14 191 0.6172 0.6152 308")
    fit = slr.lm("log(infantMortality) ~ log(ppgdp)", dataset("UN"))
    table = "8.10377 0.21087 38.43", "-0.61680 0.02465 -25.02"
    assert_summary(
        fit, "-1.16789 -0.36738 -0.02351 0.24544 2.43503", table, "0.5281 191 0.7662 0.765 625.9"
    )
    assert "(20 observations deleted due to missingness)" in str(slr.summary(fit))


def test_bartlein_matrix_example():
    assert_printed(slr.coef(slr.lm("y5 ~ x1 + x2", course("regrex3"))), "3.4160 0.9241 2.0185")


def test_melbourne():
    rng = slr.RRandom(4.6)
    x = rng.runif(30, min=0, max=25)
    fit = slr.lm("y ~ x", {"x": x, "y": slr.simulate_line(x, 20, 10, sigma=20, rng=rng)})
    table = "32.096061 7.690906 4.173248 2.636342e-04", "9.511143 0.470481 20.215786 3.060848e-18"
    assert_summary(
        fit, "-39.579 -11.269 -2.065 15.997 25.268", table, "18.19736 28 0.9359 0.9336 408.678"
    )
    assert_printed(slr.confint(fit), "16.341954 47.85017 8.547406 10.47488")
    assert_printed(slr.anova(fit)[:, 1:3], "135331.2 135331.2 9272.029 331.1439")
    assert_printed(slr.predict(fit, {"x": 10}, "confidence"), "127.2075 119.0094 135.4056")
    assert_printed(slr.predict(fit, {"x": 10}, "prediction"), "127.2075 89.04102 165.374")


def test_beer():
    x = slr.RRandom(2).runif(3000, 5, 25)
    y = slr.simulate_line(x, intercept=10, slope=5, r_squared=2 / 3, rng=slr.RRandom(20))
    fit, table = (
        slr.lm("y ~ x", {"x": x, "y": y}),
        ["10.008225 1.03658 9.655", "4.987741 0.06411 77.797"],
    )
    assert_summary(
        fit, "-68.332 -13.870 0.052 13.836 73.649", table, "20.54 2998 0.66874381251923 0.6686 6052"
    )
    assert_printed(slr.simple.regress(x, y).correlation, "0.81776757854492")


def test_opedal():
    rng = slr.RRandom(85)
    x = rng.rnorm(200, mean=10, sd=2)
    line = slr.simple.regress(x, 0.4 * x + rng.rnorm(200, 0, 1))
    assert_printed([line.r_squared, line.slope, line.slope_se], "0.431 0.43 0.04")
