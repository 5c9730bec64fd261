"""The commands, as a user runs them."""

import csv
import io
import json
import re
import shutil
import sys

import docx
import pandas as pd
import pytest
from support import RAW, ROOT, contents, execute, refused, simulated

pytestmark = pytest.mark.slow
ODD = "y <b>&$x$ {z} (%)"
RUN = [
    "farina",
    "run",
    "pâte à pain.csv",
    "-x",
    "a",
    "-x",
    "B",
    "-x",
    "kind",
    "--maximize",
    ODD,
    "--preset",
    "quick",
    "--folds",
    "3",
]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """A finished run, with spaces and accents in the interpreter's, the project's and the study's path."""
    base = tmp_path_factory.mktemp("études de l'an")
    (folder := base / "mon projet é").mkdir()
    (base / "python à moi").symlink_to(sys.prefix)
    frame = simulated(36).rename(columns={"y": ODD}).replace({"rye": "=rye()"})
    frame.to_csv(folder / "pâte à pain.csv", index=False, sep=";", decimal=",")
    result = execute(base / "python à moi/bin/python", "-m", *RUN, "--cores", "8", cwd=folder)
    return folder, folder / "results/pâte à pain", result


@pytest.fixture
def copy(done, tmp_path):
    return shutil.copytree(done[0], tmp_path / "copy")


def test_a_run_ends_with_its_headline_and_writes_the_public_files(done):
    _, results, result = done
    assert re.search(r"held-out R² 0\.9.*\n  Run a .*\nReport: results/pâte à pain/report.html\n$", result.stdout, re.S)
    assert re.search(r"\[\d+/\d+\] \w+", result.stderr)
    assert {"selected", "network", "mean", "linear", "quadratic"} < set(
        json.loads((results / "metrics.json").read_text())[ODD]
    )
    headers = {
        name: next(csv.reader((results / f"tables/{name}.csv").read_text("utf-8-sig").splitlines()))
        for name in ("predictions", "sensitivity", "optimum", "pareto")
    }
    assert headers["predictions"] == ["row", "fold", "output", "model", "measured", "predicted"]
    assert headers["sensitivity"][:4] == ["output", "input", "method", "value"]
    added = [f"{ODD}_{kind}" for kind in ("predicted", "lower", "upper")]
    assert headers["optimum"] == headers["pareto"] == ["a", "b", "kind", *added, "extrapolated"]


def test_the_report_is_one_file_and_text_stays_text(done):
    folder, results, _ = done
    page = (results / "report.html").read_text()
    assert "y &lt;b&gt;&amp;$x$ {z} (%)" in page
    assert "<b>&$x$" not in page
    assert not re.search(r'src="(?!data:)', page)
    assert "y &lt;b&gt;&amp;$x$ {z} (%)" in (results / "figures/parity.svg").read_text()
    assert ",'=rye()," in (results / "tables/optimum.csv").read_text()
    assert len(docx.Document(results / "export/tables.docx").tables) > 5
    assert "p%C3%A2te%20%C3%A0%20pain/report.html" in (folder / "results/index.html").read_text()
    assert not [name for name, content in contents(results).items() if str(folder.parent.parent).encode() in content]


def test_one_core_in_another_folder_gives_the_same_bytes(done, tmp_path):
    shutil.copy(done[0] / "pâte à pain.csv", tmp_path)
    execute(*RUN, "--cores", "1", cwd=tmp_path)
    assert contents(tmp_path / "results") == contents(done[0] / "results")


def test_predict_repeats_the_table_and_checks_measured_outputs(done):
    folder, results, _ = done
    result = execute(
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "farina",
        "predict",
        results / "model.json",
        "pâte à pain.csv",
        cwd=folder,
    )
    table = pd.read_csv(io.StringIO(result.stdout))
    assert list(table.columns[:5]) == ["a", "b", "c", "kind", ODD]
    assert (table[ODD] - table[f"{ODD}_predicted"]).abs().max() < 0.2
    assert re.search(r"36 measured rows: bias .*RMSEP .*SEP .*slope .*coverage", result.stderr)
    assert not re.search(r"\| +(numba|pandera|sklearn|scipy)\b", result.stderr)


def test_bad_input_gets_a_message_and_leaves_results_whole(copy):
    before, study, table = (
        contents(copy / "results"),
        copy / "studies/pâte à pain.yaml",
        copy / "data/raw/pâte à pain.csv",
    )
    settings, cells = study.read_text(), table.read_text()
    assert "no such file" in refused("farina", "run", "absent.csv", "-y", "y", cwd=copy)
    assert "Did you mean 'kind'" in refused("farina", "run", "pâte à pain.csv", "-y", "knd", cwd=copy)
    assert "Goals need -x" in refused("farina", "run", "pâte à pain.csv", "--minimize", "a", cwd=copy)
    study.write_text(settings + "sead: 2\n")
    assert "Did you mean 'seed'" in refused("farina", "run", study, cwd=copy)
    assert "Did you mean 'seed'" in refused("snakemake", "-s", ROOT / "Snakefile", "--cores", "1", cwd=copy)
    assert "has been edited" in refused(*RUN, cwd=copy)
    study.write_text(settings)
    table.write_text(cells.replace("\n", "\noops", 1))
    assert "row 2, column 'a'" in refused("farina", "run", study, cwd=copy)
    assert "holds a different table" in refused(*RUN, cwd=copy)
    table.write_text("\n".join(cells.splitlines()[:5]))
    assert "too few rows" in refused("farina", "run", study, cwd=copy)
    assert contents(copy / "results") == before
    execute(*RUN, "--force", cwd=copy)
    assert contents(copy / "results") == before


def test_check_prints_the_table_and_its_assumptions(tmp_path):
    (tmp_path / "t.csv").write_text("Trial\nid;mass (g);lead\n001;1,5;<0,05\n002;2;0,1\n")
    result = execute("farina", "check", "t.csv", "--below-limit", "zero", cwd=tmp_path)
    assert result.stdout == "id,mass (g),lead\n001,1.5,0\n002,2,0.1\n"
    assert all(note in result.stderr for note in ("semicolons", "decimal commas", "header is row 2", "numbers in g"))
    assert "row 3, column 'lead'" in refused("farina", "check", "t.csv", cwd=tmp_path)


def test_a_wheel_runs_outside_the_checkout(tmp_path):
    execute(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT, cwd=tmp_path)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    (folder := tmp_path / "empty").mkdir()
    shutil.copy(RAW / "flatbread.csv", folder)
    site = {"PYTHONPATH": str(tmp_path / "site")}
    where = execute(sys.executable, "-c", "import farina.pipeline.project as p; print(p.WORKFLOW)", cwd=folder, **site)
    assert where.stdout.strip() == str(tmp_path / "site/farina/_workflow")
    execute("farina", "run", "flatbread.csv", "-y", "conductivity", cwd=folder, **site)
    assert json.loads((folder / "results/flatbread/metrics.json").read_text())["conductivity"]["selected"]["r2"] > 0.988
    assert (folder / "results/flatbread/report.html").stat().st_size > 50_000


def test_a_study_is_found_by_its_bare_name(copy):
    name = "pâte à pain"
    table = f"{name}.csv"
    assert f"results/{name}/report.html" in execute("farina", "run", name, cwd=copy).stdout
    predicted = execute("farina", "predict", f"results/{name}/model.json", table, cwd=copy).stdout
    assert execute("farina", "predict", name, table, cwd=copy).stdout == predicted
    assert execute("farina", "predict", f"studies/{name}.yaml", table, cwd=copy).stdout == predicted
    assert execute("farina", "check", name, cwd=copy).stdout == execute("farina", "check", table, cwd=copy).stdout
    assert len(execute("farina", "next", name, "--runs", "2", cwd=copy).stdout.splitlines()) == 3
    assert "Those options are for a table" in refused("farina", "check", name, "-y", "a", cwd=copy)
    assert "is a study" in refused("farina", "compare", name, "-y", "a", cwd=copy)


def test_an_audit_counts_identical_files_and_lists_the_others(copy):
    count, verdict = execute("farina", "audit", "pâte à pain", cwd=copy).stdout.splitlines()
    listed = execute("farina", "audit", "--all-files", cwd=copy).stdout.count(": identical\n")
    assert listed > 30
    assert count == f"pâte à pain: {listed} files were computed again, and are identical."
    assert verdict.startswith("The audit passed")
    (copy / "results/pâte à pain/summary.txt").write_text("better")
    failed = execute("farina", "audit", cwd=copy, check=False)
    assert failed.returncode == 1
    assert failed.stdout == "results/pâte à pain/summary.txt: different from its recorded hash\n"
