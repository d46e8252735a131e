"""Print the scoreboard in docs/oracle.md:  python scripts/scoreboard.py [NIST_FOLDER]

A library that is missing is passed over. To install them all, from the project's root:

    python -m venv ../board
    ../board/bin/pip install . statsmodels scikit-learn duckdb pingouin mlxtend linearmodels
    ../board/bin/pip install pyfixest
    npm install --prefix ../board simple-statistics jstat regression
    npm install --prefix ../board ml-regression-multivariate-linear
    Rscript -e 'install.packages("jsonlite")'
    apt install libgsl-dev

Then run:  NODE_PATH=../board/node_modules ../board/bin/python scripts/scoreboard.py
"""

import argparse
import subprocess
import sys
from pathlib import Path

import slr

ADAPTERS = Path(__file__).parent / "adapters"
RUNNERS = {".py": sys.executable, ".js": "node", ".R": "Rscript"}

# Each row has a package, what is called in it, and the adapter with its arguments.
LIBRARIES = [
    ("R", "`lm`, `arima`", "r_lm.R"),
    ("Python", "`statistics`", "python_statistics.py"),
    ("numpy", "`lstsq`", "numpy_lstsq.py"),
    ("numpy", "`polyfit`", "numpy_polyfit.py"),
    ("scipy", "`linregress`", "scipy_linregress.py"),
    ("statsmodels", "`WLS`", "statsmodels_wls.py"),
    ("statsmodels", "`SARIMAX`", "statsmodels_sarimax.py"),
    ("GSL", "`gsl_multifit_wlinear`", "gsl_multifit.py"),
    ("scikit-learn", "`LinearRegression`", "sklearn_linear.py"),
    ("pingouin", "`linear_regression`", "pingouin_linear.py"),
    ("linearmodels", "`IV2SLS`", "linearmodels_ols.py"),
    ("pyfixest", "`feols`", "pyfixest_feols.py"),
    ("mlxtend", "`LinearRegression`", "mlxtend_linear.py"),
    ("duckdb", "`regr_*`", "duckdb_regr.py"),
    ("simple-statistics", "`linearRegression`", "npm/simple_statistics.js"),
    ("jstat", "`models.ols`", "npm/jstat_ols.js"),
    ("ml-regression-multivariate-linear", "", "npm/ml_regression.js"),
    ("regression", "`linear`", "npm/regression_linear.js"),
    ("regression", "`linear`, `precision: 100`", "npm/regression_linear.js 100"),
]

PYPI_VERSION = "import sys, importlib.metadata as m; print(m.version(sys.argv[1]))"
# A package's `exports` can hide its package.json from require(), so look for the file itself.
NPM_VERSION = """
    const name = process.argv[1];
    const files = require.resolve.paths(name).map((dir) => path.join(dir, name, "package.json"));
    require(files.find(fs.existsSync)).version
"""


def version_command(package, adapter):
    if package == "R":
        return ["Rscript", "-e", "library(jsonlite); cat(format(getRversion()))"]
    if package == "GSL":
        return ["gsl-config", "--version"]
    if package == "Python":
        return [sys.executable, "-c", "import platform; print(platform.python_version())"]
    if adapter.suffix == ".js":
        return ["node", "-p", NPM_VERSION, package]
    return [sys.executable, "-c", PYPI_VERSION, package]


def installed_version(package, adapter):
    """None if the package, or the program that runs it, is missing."""
    command = version_command(package, adapter)
    try:
        asked = subprocess.run(command, capture_output=True, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
    return asked.stdout.decode().strip()


def with_slr(request):
    model = request["formula"], request["data"]
    if "order" in request:
        fit = slr.arima(*model, order=request["order"], time=False)
    else:
        fit = slr.lm(*model, request["weights"])
    return slr.report(fit, request["newdata"], request["level"], request["cluster"])


def print_row(name, version, program, nist):
    result = slr.conform(program, nist=nist, timeout=60)
    failed = {group: card.counts["failed"] for group, card in result.groups.items()}
    faults = ", ".join(f"{group} {count}" for group, count in failed.items() if count)
    causes = ", ".join(f"`{cause}`" for cause in result.causes)
    counts = [result.counts[status] for status in ("passed", "failed", "skipped")]
    print("|", " | ".join(map(str, [name, version, *counts, faults, causes])), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("nist", nargs="?", metavar="NIST_FOLDER")
    nist = parser.parse_args().nist

    print("| Library | Version | Passed | Failed | Skipped | Faults by group | Causes named |")
    print("|---|---|--:|--:|--:|---|---|")
    print_row("slr `lm`, `arima`", "", with_slr, nist)
    missing = set()
    for package, call, command in LIBRARIES:
        file, *arguments = command.split()
        adapter = ADAPTERS / file
        if version := installed_version(package, adapter):
            program = [RUNNERS[adapter.suffix], adapter, *arguments]
            print_row(f"{package} {call}".strip(), version, program, nist)
        else:
            missing.add(package)
    if missing:
        print(f"\nNot installed, so not run: {', '.join(sorted(missing))}. --help says how.")


if __name__ == "__main__":
    main()
