"""Files as people save them give the clean file's columns, or a message that names the cause."""

import contextlib
import json
import pickle
import unicodedata
from decimal import Decimal

import numpy as np
import pytest
from helpers import assert_close, reference_file
from hypothesis import given, settings
from hypothesis import strategies as st

import slr
from slr.data.cells import read_typed
from slr.data.csv_files import read_table
from slr.data.csv_options import Options

CLEAN = "dose,site,y\n1.5,Süd,2\n2.25,west,3.5\n4,Süd,NA\n5,west,9\n7,Süd,8.125\n"
SEMI = CLEAN.replace(",", ";").replace(".", ",")


def each_line(text, change):
    return "".join(change(i, line) + "\n" for i, line in enumerate(text.splitlines()))


def quoted(text, sep):
    return each_line(text, lambda i, line: ",".join(f'"{cell}"' for cell in line.split(sep)))


@pytest.fixture
def read(tmp_path):
    def read(text, written_as="utf-8", **options):
        (tmp_path / "data.csv").write_bytes(text.encode(written_as))
        return slr.read_csv(tmp_path / "data.csv", **options)

    return read


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": SEMI,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": SEMI.replace(";", "\t"),
    "quoted decimal commas": quoted(SEMI, ";"),
    "excel hint": "sep=;\n" + SEMI,
    "bom": "\ufeff" + quoted(CLEAN, ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n "),
    "spaces before quotes": quoted(CLEAN, ",").replace('","', '", "'),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n\n , ,\n"),
    "empty columns": each_line(CLEAN, lambda i, line: "," + line.replace(",", ",,") + ",,"),
    "commas after the data only": each_line(CLEAN, lambda i, line: line + "," * bool(i)),
    "title": "Trial results\n\n" + CLEAN,
    "padded titles": "Trial results,,\nYear,2024,\n,,\n" + CLEAN,
    "title as wide as the table": "Trial results, spring, 2024\n" + CLEAN,
    "title with commas over semicolons": "Results, spring, 2024\nExported: 1.2.2024\n" + SEMI,
    "comments": "# made by hand\n# dose,site,y\n" + CLEAN,
    "many comments": "# a note, with a comma\n" * 700 + CLEAN,
    "comments among the rows": CLEAN.replace(
        "5,west,9", '# new "gauge\n# a note, with a comma\n5,west,9'
    ),
    "header in a comment": "# made by hand\n# " + CLEAN.replace(",", " "),
    "keys and values": "Station,North\nHeight,12\n\n" + CLEAN,
    "notes below": CLEAN + "\nSource: Office, 2024\n1 Provisional,,\n",
    "spaces and tabs": CLEAN.replace(",S", "   S").replace(",w", "   w").replace(",", "\t"),
    "aligned, with a blank cell": each_line(
        CLEAN.replace("NA", ""), lambda i, line: "{:>6}  {:6}{:>6}".format(*line.split(","))
    ),
    "write.csv": each_line(CLEAN, lambda i, line: f'"{i or ""}",{line}'),
    "write.table": each_line(CLEAN, lambda i, line: f'"{i}",' * bool(i) + line),
    "write.table, tabs": each_line(CLEAN, lambda i, line: f"r{i}," * bool(i) + line).replace(
        ",", "\t"
    ),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    **{
        f"missing as {na!r}": CLEAN.replace("NA", na)
        for na in ("", "n/a", "N/A", "#N/A", "NaN", "NULL", ".", "?", "*", "***", "-", "..")
    },
    "short row": CLEAN.replace(",NA", ""),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_gives_the_clean_result(read, name):
    data = read(VARIANTS[name])
    assert list(data) == ["dose", "site", "y"]
    assert_close(data["dose"], [1.5, 2.25, 4, 5, 7], rtol=0)
    assert_close(data["y"], [2, 3.5, None, 9, 8.125], rtol=0)
    assert data["site"].tolist() == ["Süd", "west", "Süd", "west", "Süd"]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("x\n1.5\n2\n", [1.5, 2]),
        ("Title, with a comma\nx,y\n1,2\n3,4\n", [1, 3]),
        ("Survey,2024\nx,y\n1,2\n3,4\n", [1, 3]),
        ("x,2019,2020\n1,2,3\n4,5,6\n", [1, 4]),
        ('x,y\n"1,234.5",1\n"2,000",2\n−3,3\n', [1234.5, 2000, -3]),
        ("x;y\n1.234,5;1\n2 000;2\n1e3;3\n", [1234.5, 2000, 1000]),
        ("x;y\n1,234;1\n2,500;2\n", [1.234, 2.5]),
        ("x,y\n#ff0000,1\n#1,2\n#N/A,3\n", ["#ff0000", "#1", None]),
        ("x,g\n2000,a\n50,b\n7,c\n", [2000, 50, 7]),
        ("Latitude,52\nHeight,4\nx,y\n1,2\n3,4\n5,6\n7,8\n", [1, 3, 5, 7]),
        ("x,y\n?,1\na,2\n-,3\n", ["?", "a", "-"]),
        ("x,y\na,1\nTotal,9\nb,2\nMax,4\nc,\n", ["a", "Total", "b", "Max", "c"]),
        ("x,y\n2009-10,1\n2010-11,2\n", ["2009-10", "2010-11"]),
        (
            "x           y\nNew York  1.5\nOhio      2.5\nUtah      3.5\n",
            ["New York", "Ohio", "Utah"],
        ),
        ("Source,Office\n\nx,2000,2001\na,5.5,6\nb,7,8\n", ["a", "b"]),
        ("x a b c d e\np 1 2 3 4 5\nq 2 3 4 5 6\nr 1 NA 3 4 5\n", ["p", "q", "r"]),
        (
            "x,y\na,1\nAverage,2\nb,5\na,2\nb,7\nAverage,4\n",
            ["a", "Average", "b", "a", "b", "Average"],
        ),
        ("x,g\n1_2,a\n1_3,b\n", ["1_2", "1_3"]),
        ("x,g\nTRUE,a\nfalse,b\n", [True, False]),
        ("x,g\nT,a\n,b\nF,c\n", [True, None, False]),
        ("x,g\nf,a\nt,b\n", ["f", "t"]),
        ("x,g\nNa,a\nNone,b\nNA,c\n", ["Na", "None", None]),
        ('x,g\n"a, ""b""\nc",1\nd,2\n', ['a, "b"\nc', "d"]),
        ("x,g\n10 mg,1\n20 mg,2\n10 mg,3\n20 mg,4\n", ["10 mg", "20 mg"] * 2),
    ],
)
def test_first_column(read, text, expected):
    assert read(text)["x"].tolist() == expected


@pytest.mark.parametrize(
    "first, second",
    [
        ("2024-01-31", "2024-02-01"), ("2024/1/31", "2024/2/1"), ("31/01/2024", "01/02/2024"),
        ("1/31/24", "2/1/24"), ("31.01.2024", "01.02.2024"), ("31-Jan-24", "1-Feb-24"),
        ('"January 31, 2024"', '"February 1, 2024"'),
    ],
)  # fmt: skip
def test_dates(read, first, second):
    assert read(f"day,y\n{first},1\n{second},2\n,3\n")["day"].astype(str).tolist() == [
        "2024-01-31",
        "2024-02-01",
        "NaT",
    ]


def test_iso_dates_with_gaps_and_times(read):
    t = read("t,y\n2024-01-31,1\nNA,2\n2024-02-29T08:30,3\n,4\n2024-03-01 00:00:59,5\n")["t"]
    expected = ["2024-01-31", "NaT", "2024-02-29T08:30", "NaT", "2024-03-01T00:00:59"]
    np.testing.assert_array_equal(t, np.array(expected, "datetime64[us]"), strict=True)
    assert np.isnat(read("t,y\n2024-01-31,1\n1900-01-01,2\n", na="1900-01-01")["t"][1])


def test_a_long_file_with_runs_of_gaps(read):
    rng = np.random.default_rng(1)
    x = np.where(rng.random(30_000) < 0.5, np.nan, rng.normal(size=30_000).round(rng.integers(9)))
    cells = (rng.choice(["", "NA"]) if value != value else repr(value) for value in x.tolist())
    assert_close(read("i,x\n" + "".join(f"1,{cell}\n" for cell in cells))["x"], x, rtol=0)


@pytest.mark.parametrize(
    "text", ['y\n1\n""\n3\n4\n', "y\n1\n\n3\n4\n\n", "x,y\n1,1\n,\n3,3\n\n4,4\n,\n"]
)
def test_an_empty_period_stays_a_gap(read, text):
    assert_close(read(text)["y"], [1, None, 3, 4], rtol=0)


@pytest.mark.parametrize("month", ["2020-03", "2020M03", "Mar 2020", "March 2020", "2020 MAR"])
def test_months(read, month):
    assert read(f"month,y\n{month},1\n")["month"][0] == np.datetime64("2020-03-01")


def test_more_marks_for_missing_and_lines_to_skip(read):
    data = read("a,b\n1,2\nx,y\n-999.0,ND\n2,-9.99e2\n3,4\n", na=[-999, "ND"], skip=2)
    assert_close(data["x"], [None, 2, 3], rtol=0)
    assert_close(data["y"], [None, None, 4], rtol=0)


def test_row_names(read):
    assert read(",x\na,1\nb,2\n").row_names == ["a", "b"]
    assert read(CLEAN).row_names is None
    assert list(read(",X1,,X3\na,1,,2\nb,2,,5\n")) == ["X1", "X3"]


def test_exact_reading_keeps_every_digit(tmp_path):
    (tmp_path / "data.csv").write_text("x;y\n0,1234567890123456789012345678901;1\n?;2\n")
    x = read_table(tmp_path / "data.csv", Options(exact=True))["x"]
    assert x[0] == Decimal("0.1234567890123456789012345678901") and x[1].is_nan()
    assert read_typed("x", ["0.1"], exact=True)[0] == Decimal("0.1")


def test_times_are_in_utc(read):
    for cell in "2024-01-31T13:30:00+01:00", "1/31/2024 12:30 PM", "31.01.2024 12:30:00":
        assert read(f"t,y\n{cell},1\n")["t"][0] == np.datetime64("2024-01-31T12:30")


@pytest.mark.parametrize(
    "text, words",
    [
        (CLEAN.replace("2.25", "2.2S"), r"'2.2S' in row 2 \(line 3"),
        (CLEAN.replace("y\n", "y\nmg,,\n"), "'mg' in row 1"),
        (CLEAN + "Total,,22.625\n", "row 6.*'Total'"),
        (CLEAN + "19.75,TOTAL,\n", "row 6.*'TOTAL'"),
        (CLEAN.replace("5,west,9", "<5,west,9"), "'<5' in row 4"),
        ("dose,y\n$1.50,1\n$2.00,2\n$3.10,4\n", "'\\$1.50' in row 1"),
        ("dose,y\n" + "".join(f"{k},1\nND,2\nND,3\n" for k in range(9)), "'ND' in row 2"),
        ("dose;y\n1,5;1\n2.25;2\n3,5;4\n", "'2.25' in row 2"),
        ('dose,y\n"1,234",1.5\n987,2\n"2,500",4\n', "'1,234'.*--decimal"),
        ("dose,y\n01/02/2024,1\n03/02/2024,2\n", "'01/02/2024'.*either way round"),
        ("dose,y\n2024-01-31,1\n2024-02-30,2\n2024-03-01,4\n", "'2024-02-30' in row 2"),
        ("dose;y\n1.200;1\n2.400;2\n900;4\n", "'1.200'.*--decimal"),
        ("dose,y\n" + "5%,1\n10%,2\n" * 3, "'5%' in row 1"),
        ("g,dose,y\na,1,2\nb,2,5\nAll,3,7\nc,4,1\n", "row 3.*'All'"),
        ("g,dose,y\na,1,2\nb,2,4\nc,3,9\nSD,1,3.6\n", "row 4.*'SD'"),
        ('dose,y\na,1\n"""",2\nb,4\n', "ditto"),
        ("dose,y\n2024-01-31T12:00Z,1\n2024-02-01T12:00,2\n", "no offset"),
        ("dose,dose,y\n1,2,1\n2,1,2\n3,5,4\n", "same name"),
    ],
)
def test_a_doubtful_column_is_refused_when_it_is_used(read, text, words):
    data = read(text)
    with pytest.raises(slr.InputError, match=words):
        slr.lm("y ~ dose", data)
    with pytest.raises(slr.InputError, match=words):
        slr.lm("y ~ dose", {name: column[:] for name, column in data.items()})
    with pytest.raises(slr.InputError, match=words):
        slr.lm("y ~ dose", pickle.loads(pickle.dumps(data)))


def test_a_doubtful_column_can_be_ignored_or_declared_a_factor(read):
    data = read("cyl,y\n4,1\n4,2\n6,3\n6,5\nrotary,9\n")
    assert slr.lm("y ~ 1", data).n == 5
    fit = slr.lm("y ~ factor(cyl)", data)
    assert_close(slr.coef(fit), [1.5, 2.5, 7.5])
    assert_close(slr.predict(fit, data), [1.5, 1.5, 4, 4, 9])


def test_options_settle_what_is_ambiguous(read):
    text = 'x,y\n"1,234",1\n987,2\n'
    assert read(text, decimal=".")["x"].tolist() == [1234, 987]
    assert read(text, decimal=",")["x"].tolist() == [1.234, 987]
    assert read("x\n1,5\n2,25\n", decimal=",")["x"].tolist() == [1.5, 2.25]
    assert list(read("x y\n1 2\n", sep=" ")) == ["x", "y"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(read, encoding):
    with pytest.raises(slr.InputError, match="--encoding"):
        read(CLEAN, encoding)
    assert read(CLEAN, encoding, encoding=encoding)["site"][0] == "Süd"


@pytest.mark.parametrize(
    "text, options, words",
    [
        ("", {}, "header"),
        ("x,y\n", {}, "header"),
        ("1,2\n3,4\n", {}, "names the columns"),
        ("a,1,2.5\nb,2,3\nc,4,7\n", {}, "names the columns"),
        ("a,2000\nb,3500\nc,900\n", {}, "names the columns"),
        ("y\n1,5\n2,25\n3,75\n", {}, "--decimal"),
        ('x,g,y\n1,a,2\n2,",3\n3,",5\n', {}, "ditto"),
        (CLEAN, {"skip": -1}, "skip"),
        ("x,y\n1,2\n3,4,5\n6,7\n", {}, "Line 3 has 3 cells"),
        ("x,y\n1,5,2\n3,5,4\n", {}, "Line 2 has 3 cells"),
        ('x,y,note\n1,2,"a\n3,4,b\n5,6,c\n', {}, "never closed"),
        (CLEAN, {"encoding": "klingon"}, "no encoding"),
        (CLEAN, {"sep": "::"}, "one character"),
        (CLEAN, {"decimal": ";"}, "decimal"),
    ],
)
def test_refusals(read, text, options, words):
    with pytest.raises(slr.InputError, match=words):
        read(text, **options)


def test_a_file_that_is_not_there(tmp_path):
    for path in tmp_path / "none.csv", tmp_path, 3:
        with pytest.raises(slr.InputError, match="Cannot read"):
            slr.read_csv(path)


PIECES = [
    *',,;\t\n\n\r" .-1290xyé\0',
    "NA",
    "Total",
    "2024-01-31",
    "1/2/24",
    "sep=",
    "x,y\n",
    "1,2\n",
    "TRUE",
]


@settings(max_examples=400)
@given(
    st.binary(max_size=40)
    | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda p: "".join(p).encode())
)
def test_any_bytes_give_columns_or_an_input_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_bytes(content)
    with contextlib.suppress(slr.InputError):
        assert len({len(column) for column in slr.read_csv(path).values()}) == 1


def test_public_files_as_they_were_saved():
    saved = reference_file("as-saved")
    for case in json.loads((saved / "expected.json").read_text()):
        na = [option.removeprefix("--na=") for option in case["options"]]
        fit = slr.lm(case["formula"], slr.read_csv(saved / case["file"], na=na))
        assert fit.n == case["n"], case["file"]
        assert_close(slr.coef(fit), case["coefficients"], rtol=1e-8)


@pytest.mark.parametrize("sep", ";\t|")
def test_commas_in_notes_do_not_add_up_with_those_in_numbers(read, sep):
    table = "x;y\n1;2,5\n2;3,5\n3;7,25\n".replace(";", sep)
    data = read(f"{table}\nIn kg, rounded\nSource: the office, in spring\n")
    assert (list(data["x"]), list(data["y"])) == ([1, 2, 3], [2.5, 3.5, 7.25])
