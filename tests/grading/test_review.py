"""`slr review` as an instructor runs it: the command, its server, and its page in a browser.

The submissions are model-written. By hand, the slope of DATA is Sxy / Sxx = 8 / 10.
"""

import csv
import http.client
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from students import grade, needs_sandbox, write

from slr import cli

pytestmark = needs_sandbox

DATA = "x,y\n1,1\n2,3\n3,2\n4,5\n5,4\n"
ASSIGNMENT = """
title = "Lines <b>"
data = "data.csv"
[[task]]
name = "Line"
formula = "y ~ x"
points = { slope = 2 }
by_hand = { explanation = 10 }
"""
READ = "import numpy as np\nx, y = np.loadtxt('data.csv', delimiter=',', skiprows=1).T\n"
RIGHT = (
    "# my first line" + "\n" * 20 + READ + "slope = np.polyfit(x, y, 1)[0]\nprint('slope', slope)\n"
)
BROKEN = READ + "slope = np.polyfit(x, {}, 1)[0]\n"
ATTACK = "<img src=x onerror=window.hacked=1><script>window.hacked=1</script>"
HOSTILE = "zz<img src=x onerror=window.hacked=1>"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="window.hacked=1"></svg>'
NOTEBOOK = [
    ("markdown", f"Each unit of x adds 0.8 to y. {ATTACK} [see](javascript:window.hacked=1)"),
    ("code", READ + f"import matplotlib.pyplot as plt\nplt.plot(x, y)\nplt.show()  # {ATTACK}"),
    ("code", f"from IPython.display import *\ndisplay(HTML({ATTACK!r}), SVG({SVG!r}))"),
    ("code", f"print({ATTACK!r})\nraise ValueError({ATTACK!r})"),
]


def notebook(cells):
    saved = [{"output_type": "display_data", "data": {"text/html": ATTACK, "image/svg+xml": SVG}}]
    cells = [{"cell_type": kind, "source": text, "outputs": saved} for kind, text in cells]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("class"), {"data.csv": DATA})
    work = {f"{name}.py": BROKEN.format(name) for name in ("bo", "cy", "di")}
    grade(folder, ASSIGNMENT, work | {"ada.py": RIGHT, f"{HOSTILE}.ipynb": notebook(NOTEBOOK)})
    return folder


class Review:
    """A running `slr review`, on its own copy of the results."""

    def __init__(self, out, *options, **environment):
        self.out = out
        command = [sys.executable, "-m", "slr", "review", str(out), *options]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
        )
        self.address = self.process.stdout.readline().strip()
        self.url = urlsplit(self.address)

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.url.netloc, timeout=30)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()

    def post(self, name, **body):
        origin = f"http://{self.url.netloc}"
        status, _, text = self.request(
            "POST", self.url.path + name, json.dumps(body), Origin=origin
        )
        return json.loads(text) if status == 200 else status

    def change(self, student, points):
        (mark,) = (c for c in self.post("question", number=0)["cases"] if c["student"] == student)
        return {"student": student, "stamp": mark["stamp"], "points": points, "comment": ""}

    def rows(self, name):
        if not (self.out / name).exists():
            return []
        with open(self.out / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def decisions(self):
        rows = self.rows("decisions.csv")
        return {(r["student"], r["part"]): (r["points"], r["comment"]) for r in rows}

    def scores(self):
        return {row["student"]: row["score"] for row in self.rows("grades.csv")}

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        return self.process.communicate(timeout=30)[0]


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "class") / "results"


@pytest.fixture
def review(out):
    review = Review(out, "--no-browser")
    yield review
    if review.process.poll() is None:
        review.stop()


# ---- The command and the server


def test_apply_needs_no_page(out, capsys):
    write(out, {"decisions.csv": "student,task,part,points,comment\nada,Line,explanation,7,\n"})
    assert cli.main(["review", str(out), "--apply"]) == 0
    assert "ada,9,12" in (out / "grades.csv").read_text() and "http" not in capsys.readouterr().out


def test_bad_options_are_refused_before_an_address_is_printed(review, tmp_path, capsys):
    busy = [str(review.out), "--port", str(review.url.port)]
    for options, word in (
        (busy, "--port"),
        ([*busy[:2], "70000"], "65535"),
        (["nowhere"], "nowhere"),
    ):
        assert cli.main(["review", *options, "--no-browser"]) == 2
        printed = capsys.readouterr()
        assert word in printed.err and not printed.out


def test_only_the_instructors_own_page_is_answered(review):
    path, own = review.url.path, f"http://{review.url.netloc}"
    status, headers, _ = review.request("GET", path)
    assert status == 200 and review.url.hostname == "127.0.0.1"
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    body = json.dumps({"number": 0, "changes": [review.change("bo", "1")]})
    refused = [
        review.request("GET", "/"),
        review.request("GET", "/page.js"),
        review.request("GET", path[:-2] + "/"),
        review.request("GET", path, Host="school.example"),
        review.request("GET", path, Origin="http://school.example"),
        review.request("POST", "/wrong/decide", body, Origin=own),
        review.request("POST", path + "decide", body),
        review.request("POST", path + "decide", body, Origin="null"),
        review.request("POST", path + "decide", body, Origin="http://127.0.0.1:1"),
        review.request("POST", path + "decide", body, Host="a.example", Origin="http://a.example"),
    ]
    assert {status for status, _, _ in refused} == {403} and not review.decisions()
    assert review.request("GET", path + "../grades.csv")[0] == 404


def test_the_browser_is_given_an_address_that_works_once(out, tmp_path):
    write(
        tmp_path, {"browser": f'#!/bin/sh\necho "$1" > {tmp_path}/a; mv {tmp_path}/a {out}/url\n'}
    )
    (tmp_path / "browser").chmod(0o700)
    review = Review(out, BROWSER=str(tmp_path / "browser"))
    try:
        deadline = time.monotonic() + 30
        while not (out / "url").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        path = urlsplit((out / "url").read_text().strip()).path
        assert review.request("GET", path)[1]["Location"] == review.address
        assert review.request("GET", path)[0] == 403
    finally:
        review.stop()


def test_bad_requests_change_nothing(review):
    good = review.change("bo", "1")
    assert review.post("decide", number=0, changes=[good, review.change("cy", "3")]) == 409
    assert review.post("decide", number=0, changes=[good | {"student": "nobody"}]) == 400
    assert review.post("decide", number=9, changes=[good]) == 400
    assert review.post("decide") == review.post("other") == 400
    assert not review.decisions()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stopping_brings_the_files_up_to_date(review, how):
    review.post("decide", number=0, changes=[review.change("bo", "1.5")])
    review.stop(how)
    assert review.process.returncode == 0 and review.scores()["bo"] == "1.5"


# ---- The page


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser, review):
    """Opens the page in a new tab. No script may fail, and nothing outside may be asked for."""
    context, faults = browser.new_context(), []
    context.on("weberror", lambda event: faults.append(event.error))
    context.on("request", lambda r: r.url.startswith(review.address) or faults.append(r.url))

    def tab():
        page = context.new_page()
        page.goto(review.address)
        return press(page)

    yield tab
    context.close()
    assert not faults


def press(page, *keys):
    """Keys, as fast as they can be sent. A tuple holds text to type."""
    for key in keys:
        page.keyboard.type(*key) if isinstance(key, tuple) else page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")
    return page


def test_an_open_mark_is_shown_with_its_evidence(tab):
    page = tab()
    assert page.inner_text("#heading") == "bo · slope" and page.inner_text("#left") == "9 open"
    assert "NameError" in page.inner_text("#facts") and "0.8" in page.inner_text("#facts")
    assert "np.polyfit(x, bo, 1)" in page.inner_text("#work .here")
    assert "NameError" in page.inner_text("#work .here + .output")
    assert "slope" in press(page, "/", ("ada",), "Enter").inner_text("#work .here")
    assert "my first line" not in page.inner_text("#work")
    assert "my first line" in press(page, "v").inner_text("#work")


def test_keys_give_points_and_move_on(tab, review):
    page = press(tab(), "2", (".25",), "Enter", "h", "Enter")
    assert page.inner_text("#heading") == "ada · explanation"
    assert "no mark" in press(page, "Enter").inner_text("#error")
    press(page, ("10",), "Enter", "p", ("7.5",), "Enter", "f")
    assert {key: points for key, (points, _) in review.decisions().items()} == {
        ("bo", "slope"): "2",
        ("cy", "slope"): "0.25",
        ("di", "slope"): "1",
        (HOSTILE, "slope"): "0",
        ("ada", "explanation"): "10",
        ("bo", "explanation"): "7.5",
        ("cy", "explanation"): "10",
    }
    assert press(page, "h", "h").inner_text("#left") == "No mark is open"
    page.wait_for_selector("#saved:has-text('up to date')")
    assert review.scores() == {"ada": "12", "bo": "9.5", "cy": "10.25", "di": "6", HOSTILE: "5"}


def test_one_decision_serves_a_group_and_is_undone_after_a_reload(tab, review):
    page = press(tab(), "0", "a", "1")
    assert [review.decisions()[name, "slope"][0] for name in ("bo", "cy", "di")] == ["0", "1", "1"]
    assert len(review.decisions()) == 3
    page.reload()
    assert press(press(page), "u").inner_text("#heading") == "cy · slope"
    assert review.decisions() == {("bo", "slope"): ("0", "")}
    press(page, "u")
    assert not review.decisions()


def test_a_comment_is_used_again_and_does_not_follow_by_itself(tab, review):
    said = 'Define it first, "2" marks: é'
    press(tab(), "c", (said,), "Enter", "1", "0", "q")
    found = [review.decisions()[name, "slope"] for name in ("bo", "cy", "di")]
    assert found == [("1", said), ("0", ""), ("1", said)]


def test_a_settled_mark_and_a_whole_score_are_changed(tab, review):
    page = press(tab(), "/", ("ada",), "Enter")
    assert "2 of 2" in page.inner_text("#facts")
    press(page, "1")
    assert review.decisions() == {("ada", "slope"): ("1", "")}
    press(press(page, "x", "s"), ("11",), "Enter")
    assert review.decisions() == {("ada", ""): ("11", "")}


def test_the_mouse_does_the_same(tab, review):
    page = tab()
    for target in "#cases .row:has-text('cy')", "#alike", "#quick button:text('1')":
        page.click(target)
        press(page)
    page.fill("#points", "0.5")
    page.click("#form > button")
    press(page)
    assert [points for points, _ in review.decisions().values()] == ["1", "1", "1", "0.5"]


def test_too_many_points_are_refused_with_the_keys_behind_them(tab, review):
    page = tab()
    event = "new KeyboardEvent('keydown', {key, bubbles: true})"
    page.evaluate(f"for (const key of '31') document.body.dispatchEvent({event})")
    assert "2" in press(page).inner_text("#error") and not review.decisions()
    assert page.inner_text("#heading") == "bo · slope"


def test_a_second_tab_overwrites_nothing(tab, review):
    first, second = tab(), tab()
    press(first, "2")
    assert "another tab" in press(second, "0").inner_text("#error")
    assert "You gave" in second.inner_text("#facts")
    press(second, "j", "j", "1")
    press(first, "0")
    assert [review.decisions()[name, "slope"][0] for name in ("bo", "cy", "di")] == ["2", "0", "1"]


def test_a_killed_server_loses_nothing_and_the_page_says_so(tab, review):
    page = press(tab(), "1")
    review.stop()
    assert "has stopped" in press(page, "2").inner_text("#error")
    assert page.inner_text("#heading") == "cy · slope"
    assert cli.main(["review", str(review.out), "--apply"]) == 0
    assert (review.scores()["bo"], review.scores()["cy"]) == ("1", "0")


def test_a_bad_line_in_the_decisions_is_shown_until_it_is_mended(tab, review):
    page, header = tab(), "student,task,part,points,comment\n"
    write(review.out, {"decisions.csv": header + "nobody,Line,slope,1,\n"})
    page.wait_for_selector("#trouble:has-text('line 2')")
    assert "nobody" in press(page, "1").inner_text("#error")
    write(review.out, {"decisions.csv": header + "cy,Line,slope,1,\n"})
    page.wait_for_selector("#saved:has-text('up to date')")
    assert review.scores()["cy"] == "1"


def test_new_work_is_shown_before_it_can_be_marked(tab, review):
    page = tab()
    grade(review.out.parent, ASSIGNMENT, write(review.out.parent, {"bo.py": RIGHT}) / "bo.py")
    assert "has changed" in press(page, "0").inner_text("#error") and not review.decisions()
    assert "print('slope', slope)" in page.inner_text("#work")


def test_prose_and_figures_are_shown_and_hostile_work_stays_text(tab):
    page = press(tab(), "/", ("zz",), "Enter", "v")
    assert page.inner_text("#heading") == f"{HOSTILE} · slope"
    for where in "#facts", "#work .prose", "#work .line.here", "#work .output >> nth=-1":
        assert ATTACK in page.inner_text(where)
    press(page, "v", "c", (ATTACK,), "Enter", "0", "ArrowRight")
    press(page, "/", ("zz",), "Enter")
    assert "Each unit of x adds 0.8" in page.inner_text("#work")
    assert not page.query_selector(".line")
    (figure,) = page.query_selector_all("img")
    assert figure.evaluate("img => img.decode().then(() => img.naturalWidth)") > 100
    assert not press(page, "v").query_selector("body :is(script, svg, a, iframe, [onerror])")
    assert page.evaluate("window.hacked") is None and page.inner_text("h1") == "Lines <b>"
