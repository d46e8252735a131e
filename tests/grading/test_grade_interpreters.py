"""Installations that work outside the sandbox work inside it, or stop the run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from students import ONE_TASK, SLOPE, grade, needs_r, needs_sandbox, write

from slr.base.errors import InputError
from slr.grading.running import interpreters, sandbox


def score(folder, code, name="ada.py"):
    return grade(folder / "course", ONE_TASK, {name: code})["ada"]["score"]


def if_hidden(module, secret):
    """Earns its point only if it has the module, and cannot see the file."""
    return f"import os, {module}\nif not os.path.exists({str(secret)!r}):" + SLOPE.replace(
        "\n", "\n    "
    )


@needs_sandbox
def test_a_path_through_links_and_dots(tmp_path):
    write(tmp_path, {"real/a/tool.txt": "found", "real/secret.txt": "", "course/secret.txt": ""})
    (tmp_path / "link").symlink_to("real/a")
    path = tmp_path / "course/../link/../a/tool.txt"
    script = 'cat "$1"; find "$2" -name secret.txt'
    command = [*sandbox.confinement([path], []), "sh", "-c", script, "sh", path, tmp_path]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "found"


@needs_sandbox
def test_pythonpath_shows_modules_and_nothing_else(tmp_path, monkeypatch):
    write(tmp_path, {"libs/helper.py": "", "libs/notes.txt": ""})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", "libs")
    assert score(tmp_path, if_hidden("helper", tmp_path / "libs/notes.txt")) == "1"


@needs_sandbox
@pytest.mark.parametrize("folder", ["course", "home"])
def test_a_private_folder_on_pythonpath(tmp_path, monkeypatch, folder):
    write(tmp_path, {f"{folder}/helper.py": ""})
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / folder))
    with pytest.raises(InputError, match="import 'helper'"):
        score(tmp_path, "import math as m, helper\n" + SLOPE)
    assert not (tmp_path / "course/results").exists()
    assert score(tmp_path, if_hidden("math", tmp_path / folder / "helper.py")) == "1"


@needs_sandbox
def test_packages_whose_files_are_links_into_a_cache(tmp_path, monkeypatch):
    files = ["linked/__init__.py", "linked-1.dist-info/METADATA"]
    write(tmp_path / "cache", {f"one/{file}": "" for file in files} | {"other.txt": ""})
    for file in files:
        (tmp_path / "site" / file).parent.mkdir(parents=True)
        (tmp_path / "site" / file).symlink_to(tmp_path / "cache/one" / file)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    code = "from linked import __file__ as f; open(f)\n"
    code += if_hidden("linked", tmp_path / "cache/other.txt").replace("\nif ", "\nif f and ")
    assert score(tmp_path, code) == "1"


@needs_r
@needs_sandbox
def test_r_packages_that_are_links_into_a_cache(tmp_path, monkeypatch):
    about = "Package: linked\nVersion: 1.0\n"
    source = {"DESCRIPTION": about, "NAMESPACE": "export(one)", "R/one.R": "one <- 1"}
    write(tmp_path / "linked", source)
    write(tmp_path, {"cache/other.txt": "", "library/notes.txt": ""})
    install = ["R", "CMD", "INSTALL", "-l", tmp_path / "cache", tmp_path / "linked"]
    subprocess.run(install, check=True, capture_output=True)
    (tmp_path / "library/linked").symlink_to(tmp_path / "cache/linked")
    monkeypatch.setenv("R_LIBS", str(tmp_path / "library"))
    seen = f"any(file.exists('{tmp_path}/cache/other.txt', '{tmp_path}/library/notes.txt'))"
    code = f"regress <- function(x, y) linked::one * cov(x, y) / var(x) + {seen}\n"
    assert score(tmp_path, code, "ada.R") == "1"


@needs_sandbox
def test_an_interpreter_that_does_not_start_stops_the_run(tmp_path, monkeypatch):
    broken = interpreters.Language([sys.executable, "--no-such"], "harness.py", [], {})
    monkeypatch.setattr(sandbox, "python", lambda: broken)
    with pytest.raises(InputError, match="does not start in the sandbox"):
        score(tmp_path, SLOPE)


@pytest.mark.parametrize(
    ("complaint", "cure"),
    [
        ("setting up uid map: Permission denied", r"(?s)AppArmor.*userns,.*apparmor_parser"),
        ("Can't mount proc on /newroot/proc: Operation not permitted", "systempaths=unconfined"),
    ],
)
def test_a_sandbox_that_does_not_start_is_given_its_cure(tmp_path, monkeypatch, complaint, cure):
    refusal = f'#!/bin/sh\necho "bwrap: {complaint}" >&2; exit 1\n'
    Path(write(tmp_path, {"bwrap": refusal}), "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(sandbox, "options", lambda: "")
    with pytest.raises(InputError, match=cure):
        sandbox.require_sandbox()


def test_macos_is_not_told_to_install_bubblewrap(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(InputError, match=r"virtual machine.*nothing then limits its memory"):
        sandbox.require_sandbox()
