"""docs/r-output.md: each link leads to code that runs to give the number that R printed there."""

import ast
import contextlib
import html
import re
import runpy
import sys
from decimal import Decimal

import pytest
from helpers import ROOT

PAGE = (ROOT / "docs/r-output.md").read_text(encoding="utf-8")
LINKS = re.findall(r'<a href="\.\./(slr/\w+\.py)#L(\d+)" title="([^"]+)">([^<]+)</a>', PAGE)


def called_by(action):
    """The result, and the file and name of each function that ran."""
    seen = set()
    sys.setprofile(lambda frame, *_: seen.add((frame.f_code.co_filename, frame.f_code.co_name)))
    try:
        return action(), seen
    finally:
        sys.setprofile(None)


@pytest.fixture(scope="module")
def session():
    names = {}
    with contextlib.chdir(ROOT):
        _, called = called_by(lambda: exec(re.search("(?s)```python(.*?)```", PAGE)[1], names))
    return names, called


def test_the_page_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts/make_r_output_page.py"))
    assert script["page"]() == PAGE, "run scripts/make_r_output_page.py"
    assert len(LINKS) == PAGE.count("<a ") > 80


@pytest.mark.parametrize("file, line, python, printed", LINKS, ids=[link[2] for link in LINKS])
def test_a_link_leads_to_what_derives_its_number(session, file, line, python, printed):
    value, called = called_by(lambda: eval(html.unescape(python), session[0]))
    if printed.startswith("&lt;"):
        assert 0 < value < float(printed.split()[1])
    else:
        assert abs(value - float(printed)) <= 0.5 * 10.0 ** Decimal(printed).as_tuple().exponent
    nodes = ast.walk(ast.parse((ROOT / file).read_text(encoding="utf-8")))
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    name = next(each.name for each in functions if each.lineno <= int(line) <= each.end_lineno)
    assert any(path.endswith(file) and ran == name for path, ran in called | session[1])
