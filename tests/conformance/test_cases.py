"""The case suite: its contents, its stored answers, and `slr cases`."""

import hashlib
import json

import numpy as np
import pytest
from helpers import assert_close, dataset, fixture
from scipy import linalg, signal, stats
from solvers import solver

from slr.cli import main
from slr.conformance.catalogue import VERSION, built_in, stored

# Not an answer but a seal: a suite whose requests change needs a new version.
SEALS = {1: "bb4da9d39c54ecd7", 2: "9ef89c2fad196349", 3: "64a55af4382f7851"}
ARMA = [case for case in built_in() if case.order]


def test_a_version_always_sends_the_same_requests():
    def seal(groups_added=(), key_added=""):
        text = "".join(case.request for case in built_in() if case.group not in groups_added)
        return hashlib.sha256(text.replace(key_added, "").encode()).hexdigest()[:16]

    assert seal(("terms", "clusters", "degenerate"), '"cluster": null, ') == SEALS[1]
    assert seal(("terms", "clusters"), '"cluster": null, ') == SEALS[2]
    assert seal() == SEALS[VERSION]


def test_the_suite_is_large_and_its_ids_are_distinct():
    assert len({case.id.lower() for case in built_in()}) == len(built_in()) >= 100


def test_every_request_has_matrices_that_line_up():
    for case in built_in():
        request = json.loads(case.request)
        x, y, new_x = (np.array(request[key], float) for key in ("x", "y", "new_x"))
        assert np.isfinite(x).all() and np.isfinite(new_x).all() and np.isfinite(y).all()
        assert x.shape == (len(y), new_x.shape[1])
        assert request["weights"] is None or len(request["weights"]) == len(y)


def test_the_ladder_has_every_power_of_ten():
    ladder = [case.sizes.condition for case in built_in() if case.group == "conditioning"]
    assert set(range(2, 11)) <= {int(np.log10(condition)) for condition in ladder}


def test_stored_data_are_the_fixtures():
    for name, columns in stored("datasets.json").items():
        assert columns == {key: values.tolist() for key, values in dataset(name).items()}
    edge_cases = {case["id"]: case for case in fixture("edge-cases.json")}
    for name, entry in stored("arma.json").items():
        assert entry.items() <= edge_cases[name].items()


@pytest.mark.parametrize("case", ARMA, ids=lambda case: case.name)
def test_arma_answers_have_the_dense_normal_likelihood(case):
    (p, d, q), b = case.order, dict(zip(case.stored["terms"], case.stored["coefficients"]))
    errors = np.array(case.data["y"], float) - b.get("intercept", 0)
    errors = np.diff(errors - b.get("x", 0) * np.array(case.data.get("x", 0)), d)
    ar, ma = [-b[f"ar{k + 1}"] for k in range(p)], [b[f"ma{k + 1}"] for k in range(q)]
    impulse = np.zeros(200_000 if p == 2 else 1000)
    impulse[0] = case.stored["sigma"]
    psi = signal.lfilter([1, *ma], [1, *ar], impulse)
    covariance = linalg.toeplitz([psi[k:] @ psi[: len(psi) - k] for k in range(len(errors))])
    seen = ~np.isnan(errors)
    density = stats.multivariate_normal(cov=covariance[seen][:, seen]).logpdf(errors[seen])
    assert abs(density - case.stored["log_likelihood"]) < 1e-3


def test_the_files_alone_can_judge_a_program(tmp_path):
    assert main(["cases", str(tmp_path)]) == 0
    index = json.loads((tmp_path / "index.json").read_text())
    requests = [json.loads(line) for line in (tmp_path / "requests.jsonl").read_text().splitlines()]
    assert list(index["cases"]) == [request["id"] for request in requests]

    def passes(name, program):
        case = json.loads((tmp_path / index["cases"][name]).read_text())
        assert case["request"] in requests and case["data_source"] and case["answer_source"]
        error = program(case["request"])["coefficients"] - case["expected"]["coefficients"]
        return (abs(error) <= case["tolerance"]["coefficients"]).all()

    assert passes("conditioning-twins-1e-6", solver())
    assert not passes("conditioning-twins-1e-6", solver(normal=True))
    aliased = json.loads((tmp_path / index["cases"]["aliasing-copy"]).read_text())
    assert (
        aliased["expected"]["coefficients"][-1] is aliased["tolerance"]["coefficients"][-1] is None
    )
    assert aliased["tolerance"]["n"] == 0
    assert_close(aliased["tolerance"]["sigma"], 1e-10 * aliased["expected"]["sigma"], rtol=0.1)


def test_no_file_is_overwritten(tmp_path, capsys):
    command = ["cases", str(tmp_path), "--only", "textbook-cars"]
    (tmp_path / "index.json").write_text("mine")
    assert main(command) == 2
    assert "index.json exists" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("index.json", "mine")
    ]
    (tmp_path / "index.json").unlink()
    assert [main(command), main(command)] == [0, 0]
