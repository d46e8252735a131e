"""No row is dropped, or taken for data, without a word. Each cure that a refusal gives works."""

import ast
import csv
import io
import json
import pickle
import re
import shlex
import zipfile

import numpy as np
import pytest
from helpers import assert_close
from hypothesis import given, settings
from hypothesis import strategies as st

import slr
from slr.cli import main

X = list(range(1, 13))
Y = [2.3, 2.9, 4.4, 4.1, 6.2, 6.8, 6.1, 7.9, 7.2, 8.8, 8.1, 9.6]
LINE = [2.159090909091, 0.621678321678]  # y ~ x, from R
NO_THIRD = [2.049438990182, 0.632748948107]
HEAD, BODY = "name,x,y\n", "".join(f"p{x},{x},{y}\n" for x, y in zip(X, Y))
TABLE = HEAD + BODY
BARE = re.sub(r"(?m)^\w+,", "", TABLE)  # with no column of names


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


def refusal(path, formula="y ~ x", **options):
    with pytest.raises(slr.InputError) as error:
        slr.lm(formula, slr.read_csv(path, **options))
    return str(error.value)


def cures(message):
    """Each set of options in a message, for Python and for the command line."""
    found = []
    for python, typed in re.findall(r"give (\w+=.*?) \((--.*?)\)[.,]", message):
        call = ast.parse(f"f({python})", mode="eval").body
        found.append(
            ({k.arg: ast.literal_eval(k.value) for k in call.keywords}, shlex.split(typed))
        )
    return found


def check_cure(path, cure, capsys, expected=LINE):
    options, words = cure
    data = slr.read_csv(path, **options)
    formula = "`{1}` ~ `{0}`".format(*list(data)[-2:])
    assert_close(slr.coef(slr.lm(formula, data)), expected)
    assert main(["fit", str(path), formula, "--json", *words]) == 0
    assert_close(json.loads(capsys.readouterr().out)["coefficients"], expected)
    return data


NOT_DATA = {  # the file, and the line that its refusal names
    "total": (TABLE + "Total,78,74.4\n", 14),
    "unlabelled total": (TABLE + ",78,74.4\n", 14),
    "unlabelled means": (TABLE + ",6.5,6.2\n", 14),
    "total under another name": (TABLE + "World,78,74\n", 14),
    "total with no column of names": (BARE + "78,74.4\n", 14),
    "total of one column": (BARE + ",74.4\n", 14),
    "total below a gap": (TABLE + ",,\n,78,74.4\n", 15),
    "rounded total on top": (HEAD + "Total,79,74.5\n" + BODY, 2),
    "commented out": (TABLE + "# p13,13,99\n", 14),
    "commented out, tightly": (BARE + "#13,99\n", 14),
    "commented out on top": (HEAD + "#p0,0,99\n" + BODY, 2),
    "second table": (TABLE + "\nOther site\n\nq,100,3\nr,200,4\n", 15),
    "second table, padded": (TABLE + ",,\nOther site,,\nq,100,3\nr,200,4\n", 15),
    "padded title": (TABLE + "Other site,,\nq,100,3\nr,200,4\n", 14),
    "padded titles": (TABLE + "Site 2,,\nq1,100,3\nq2,200,4\nSite 3,,\nq3,7,8\n", 14),
    "padded title and header": (TABLE + "Other site,,\n" + TABLE, 14),
    "padded title, with no column of names": (BARE + "Other site,\n100,3\n200,4\n", 14),
    "padded title on top": (HEAD + "First site,,\n" + BODY, 2),
    "second header": (TABLE + HEAD + "q,100,3\nr,200,4\n", 14),
    "wider table": (TABLE + "\nBy year\na,b,c,d\n1,2,3,4\n", 16),
    "narrower table": (TABLE + "\n40,2\n55,9\n", 15),
    "long, wide table": (BARE + "\na,b,c,d,e,f\n" + "1,2,3,4,5,6\n" * 40, 2),
    "side table": (TABLE + ",,\n,2020,2021\n,3.5,8\n", 15),
    "years over more rows": (TABLE + "name,2020,2021\nq,3.5,8\n", 14),
    "units": (HEAD + "who,mph,ft\n" + BODY, 2),
    "units, and a total": (HEAD + ",kg,%\n" + BODY + ",78,74.4\n", 2),
    "years": (HEAD + ",2021,2021\n" + BODY, 2),
    "title, years, units and more": (f"Site 4\n{HEAD},2021,2021\n,kg,%\n{BODY}\n{TABLE}", 3),
    "awkward names": ('name,"x, in m",-y\n,kg,%\n' + BODY, 2),
    "no header": (BODY, 1),
    "no header, below a title": ("Station 4\n\n" + BODY, 3),
}


@pytest.mark.parametrize("sep", ",;\t")
@pytest.mark.parametrize("name", NOT_DATA)
def test_the_first_cure_gives_the_table(save, capsys, name, sep):
    text, line = NOT_DATA[name]
    path = save(text.replace(",", sep))
    message = refusal(path, "`-y` ~ 1" if name == "awkward names" else "y ~ x")
    assert re.search(rf"[Ll]ine {line}\b", message)
    data = check_cure(path, cures(message)[0], capsys)
    assert list(data.values())[-1].tolist() == Y


@pytest.mark.parametrize(
    "name", ["total", "second table", "second header", "units", "years", "no header"]
)
def test_cures_between_spaces(save, capsys, name):
    text = NOT_DATA[name][0].replace("\n,", "\nyear,").replace(",", " ")
    check_cure(path := save(text), cures(refusal(path))[0], capsys)


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace("p3,", "#3 Cy,"),
        TABLE.replace("p12,", "Total,"),
        "Some,other,words\n" + TABLE,
        "a,b\n1,2\n3,4\n\nname,c,d,x,y\n" + BODY.replace("p", "p,q,"),
        "id,0.5,1.5\n" + BODY,
    ],
)
def test_the_other_cure_is_for_the_other_reading(save, capsys, text):
    check_cure(path := save(text), cures(refusal(path))[1], capsys)


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace("p12,", "Note 10: 128GB,"),
        TABLE.replace("p", "#"),
        TABLE.replace("name", "#"),
        TABLE.replace("p6,", ","),
        TABLE + "Source: the office,,\n",
        TABLE + "\nSource: Office, 2024\nAll rights reserved\n",
        ("Results of the trial\n" + TABLE + "Taken from the notes\n").replace(",", " "),
    ],
)
def test_no_option_is_needed(save, text):
    assert slr.read_csv(save(text))["y"].tolist() == Y


@pytest.mark.parametrize("last", ["#3 Cy,,", "p13,,", "p13,NA,NA", "\np13,NA,NA", "#N/A,,"])
def test_a_last_row_with_no_numbers_is_kept(save, last):
    assert len(slr.read_csv(save(f"{TABLE}{last}\n"))["y"]) == 13


@pytest.mark.parametrize("row", ["p0,,", "Cy,NA,NA", "NA,,", ",,"])
def test_a_row_with_no_figures_that_is_no_title(save, row):
    data = slr.read_csv(save(TABLE.replace("p6,", f"{row}\np6,")))
    assert len(data["y"]) == 13
    assert_close(slr.coef(slr.lm("y ~ x", data)), LINE)


def test_names_with_no_figures(save, capsys):
    named = HEAD + "".join(f"{name},{x},{y}\n" for name, x, y in zip("abcdefghijkl", X, Y))
    one = named.replace("\nc,", "\nCy,,\nc,")
    assert len(check_cure(path := save(one), cures(refusal(path))[1], capsys)["y"]) == 13
    several = slr.read_csv(save(one.replace("\nh,", "\nDi,,\nh,")))
    assert_close(slr.coef(slr.lm("y ~ x", several)), LINE)


def test_a_second_header_of_numbers(save, capsys):
    table = TABLE.replace("x,y", "x,2021")
    path = save(table + table)
    check_cure(path, cures(refusal(path, "`2021` ~ x"))[0], capsys)


def test_dashes_under_the_header_change_no_number(save):
    data = slr.read_csv(save(f"{HEAD}-,-,-\n{BODY}"))
    assert_close(slr.coef(slr.lm("y ~ x", data)), LINE)
    assert_close(slr.coef(slr.lm("I(name == 'p1') ~ 1", data)), [1 / 12])


def test_an_empty_first_cell_between_tabs(save):
    data = slr.read_csv(save("The first trial\nx\ty\n\t2.5\n2\t3\n3\t5\n\nSource: the office\n"))
    assert data["y"].tolist() == [2.5, 3, 5]
    assert_close(slr.read_csv(save("x\ty\tz\n1\t20\t3\n\t20\tJan 2020\n"))["x"], [1, None])


def test_a_cure_that_cuts_the_table_short_says_so(save):
    assert "leaves out lines 7 to 13" in refusal(save(TABLE.replace("p6,", "# p6,")))


def test_nothing_below_nrows_is_looked_at(save):
    path = save(f"Station 4\n{HEAD},kg,%\n{BODY}" + 'a;b;"c\n' + "1;2;3;4\n" * 99)
    data = slr.read_csv(path, skip=3, names=["id", "u", "v"], nrows=12)
    assert (data["u"].tolist(), data["v"].tolist()) == (X, Y)
    for nrows in 1, 2, 12, 99:
        assert slr.read_csv(save(f"Title\n\n{TABLE}"), nrows=nrows)["y"].tolist() == Y[:nrows]


@pytest.mark.parametrize("code", ["-999", "-200", "-99.99", "999", "99.9"])
def test_a_code_for_missing(save, capsys, code):
    path = save(BARE.replace("4.4", code) + f"13,{code}\n")
    missing, kept = cures(refusal(path))
    check_cure(path, missing, capsys, NO_THIRD)
    y = [*Y[:2], float(code), *Y[3:], float(code)]
    check_cure(path, kept, capsys, np.polyfit(range(1, 14), y, 1)[::-1])
    assert main(["fit", str(path), "y ~ x", "--exact"]) == 2

    data = pickle.loads(pickle.dumps(dict(slr.read_csv(path))))
    assert slr.lm("x ~ 1", data).n == 13 and type(data["y"].sum()) is np.float64
    for formula in "I(2 * y) ~ x", "x ~ .":
        with pytest.raises(slr.InputError, match="na="):
            slr.lm(formula, data)
    data["y"][data["y"] == float(code)] = np.nan
    assert_close(slr.coef(slr.lm("y ~ x", data)), NO_THIRD)


def test_one_code_does_not_hide_another(save, capsys):
    path = save(BARE + "13,-88\n14,-88\n15,-99\n16,-99\n")
    assert "na=-99" in refusal(path)
    check_cure(path, cures(refusal(path, na=-99))[0], capsys)
    assert "na=-88" in refusal(path, keep=-99)


@pytest.mark.parametrize("levels", [[-1, 1], [-1, 0, 1], [-1.4, -1, 0, 1, 1.4, 9e-9], [1, 2, 99]])
def test_a_design_is_data(save, levels):
    text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(levels * 6, Y))
    assert slr.lm("y ~ x", slr.read_csv(save(text))).n == 12


def test_none_as_a_dose(save):
    path = save("x,y\nNone,1\nNone,2\n10,5\n10,6\n20,3\n20,4\n")
    assert "factor()" in refusal(path)
    assert slr.lm("y ~ factor(x)", slr.read_csv(path)).n == 6
    assert slr.lm("y ~ x", slr.read_csv(path, na="None")).n == 4


def test_what_is_not_read_is_named(save, tmp_path):
    with zipfile.ZipFile(tmp_path / "marks.csv", "w") as book:
        book.writestr("[Content_Types].xml", "")
    assert "workbook" in refusal(tmp_path / "marks.csv", encoding="latin-1")
    assert "flag" in refusal(save(TABLE.replace("4.4", "4.4*")))
    assert "flag" in refusal(save(HEAD + BODY.replace("\n", "E\n")))
    assert "touch" in refusal(save("w x y\n1 2.5 3.5\n2 3.5-99.9\n3 4.5 5.5\n4 5.5 7.5\n"))


CELLS = ["1", "2.5", "-3", "2021", "a", "kg", "#3 Cy", "# a", "Note: b", "Total", "NA", "a, b", ""]


@settings(max_examples=300, deadline=None)
@given(
    st.integers(2, 5).flatmap(
        lambda width: st.lists(
            st.lists(st.sampled_from(CELLS) | st.text("ab1 .#:-"), min_size=width, max_size=width),
            min_size=1,
            max_size=8,
        )
    ),
    st.sampled_from(",;\t"),
)
def test_a_rectangular_table_keeps_every_row_or_is_refused(tmp_path_factory, rows, sep):
    # A line with no number that leaves half of the width empty may be spacing, or a padded note.
    rows = [r for r in rows if "1" in r or 2 * sum(bool(cell.strip()) for cell in r) > len(r)]
    header = list("vwxyz")[: len(rows[0]) if rows else 2]
    csv.writer(text := io.StringIO(), delimiter=sep).writerows([header, *rows])
    (path := tmp_path_factory.getbasetemp() / "rectangle.csv").write_text(text.getvalue())
    try:
        data = slr.read_csv(path)
    except slr.InputError:
        return
    assert {name: len(column) for name, column in data.items()} == dict.fromkeys(header, len(rows))
