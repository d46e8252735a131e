"""Take the manual's picture of the review page:  python scripts/make_review_picture.py

Needs the extra [test], Chromium, R and the sandbox. The class is the model-written one in
fixtures/, with three more model-written scripts that leave a mark open.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent
CLASS = ROOT / "fixtures" / "classroom"
SLR = [sys.executable, "-m", "slr"]
TWO_SLOPES = """d <- read.csv("data.csv")
fit <- lm(y ~ x, data = d)
intercept <- coef(fit)[[1]]

# The slope from the model
slope <- coef(fit)[[2]]
cat("Slope:", slope, "\\n")

# and by hand, as a check
b1 <- cor(d$x, d$y) * sd(d$y) / var(d$x)
cat("Slope by hand:", b1, "\\n")

summary(fit)
"""


def photograph(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 720})
        page.goto(address)
        page.wait_for_selector("#work .here")
        page.wait_for_selector("#saved:has-text('up to date')")
        page.screenshot(path=ROOT / "docs" / "pictures" / "review.png")


def main():
    with tempfile.TemporaryDirectory() as folder:
        assignment, out = Path(folder, "homework.toml"), Path(folder, "results")
        text = (CLASS / "script.toml").read_text(encoding="utf-8")
        assignment.write_text(text + "by_hand = { interpretation = 2 }\n", encoding="utf-8")
        scripts = shutil.copytree(CLASS / "script", Path(folder, "class"))
        for name in "s81.R", "s82.R", "s83.R":
            (scripts / name).write_text(TWO_SLOPES, encoding="utf-8")
        subprocess.run([*SLR, "grade", assignment, scripts, "--out", out], check=True)
        command = [*SLR, "review", out, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as review:
            try:
                photograph(review.stdout.readline().strip())
            finally:
                review.terminate()
                review.communicate()


if __name__ == "__main__":
    main()
