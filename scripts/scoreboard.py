"""Print the scoreboard in docs/oracle.md:  python scripts/scoreboard.py [NIST_FOLDER]"""

import shutil
import sys
from pathlib import Path

import slr

ADAPTERS = Path(__file__).parent / "adapters"
COMMANDS = {
    "R `lm`, `arima`": ["Rscript", ADAPTERS / "r_lm.R"],
    "statsmodels `WLS`": [sys.executable, ADAPTERS / "statsmodels_wls.py"],
    "scipy `linregress`": [sys.executable, ADAPTERS / "scipy_linregress.py"],
    "JavaScript Householder": ["node", ADAPTERS / "householder.js"],
}


def with_slr(request):
    model = request["formula"], request["data"]
    if "order" in request:
        fit = slr.arima(*model, order=request["order"])
    else:
        fit = slr.lm(*model, request["weights"])
    return slr.report(fit, request["newdata"], request["level"])


def main(nist=None):
    print("| Program | Passed | Failed | Skipped | Groups with faults |\n|---|--:|--:|--:|---|")
    for name, program in {"slr `lm`, `arima`": with_slr, **COMMANDS}.items():
        if not callable(program) and not shutil.which(program[0]):
            print(f"| {name} | | | | not run: {program[0]} is not on the PATH |")
            continue
        result = slr.conform(program, nist=nist, timeout=60)
        failed = {group: card.counts["failed"] for group, card in result.groups.items()}
        faults = ", ".join(f"{group} ({count})" for group, count in failed.items() if count)
        counts = " | ".join(map(str, result.counts.values()))
        print(f"| {name} | {counts} | {faults or 'none'} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
