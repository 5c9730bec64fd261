"""Real Windows Python under Wine, and audits of results that another machine made."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile

import lab_tables as lab
import numpy as np
import pandas as pd
import pytest
from browsing import chromium
from clicking import opened, serving
from PIL import Image
from support import ROOT, environment, execute, follow_tutorial, needs, simulated

from farina.models.axes import principal_axes
from farina.pipeline.agreement import files_agree
from farina.pipeline.audit import audit
from farina.pipeline.hashes import file_hash
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.project import Project
from farina.pipeline.receipts import Receipt

WINE_PROGRAMS = ("wine", "micromamba", "uv", "x86_64-w64-mingw32-ld")
# NumPy comes first, so that Farina cannot choose the kernels.
WITH_OTHER_KERNELS = [sys.executable, "-c", "import numpy, scipy.linalg, farina.cli; farina.cli.main()"]
OLD_PROCESSOR = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"}


@pytest.fixture(scope="module")
def made_here(tmp_path_factory):
    """The tutorial's results, and those of a composite design."""
    folder = tmp_path_factory.mktemp("made here")
    follow_tutorial(folder, lambda *command: execute(*command, cwd=folder).stdout)
    lab.blocked_composite(np.random.default_rng(0)).table.to_csv(folder / "composite.csv", index=False)
    execute("farina", "run", "composite.csv", "-xtemp", "-xtime", "-xethanol", "--maximize", "yield", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    """Runs a program of a Windows Python in which Farina's wheel is installed, and returns what it printed.

    Its attribute `variables` is the environment in which Wine finds that Python.
    """
    if missing := [name for name in WINE_PROGRAMS if not shutil.which(name, path=environment()["PATH"])]:
        pytest.skip(f"Windows Python cannot be set up without {', '.join(missing)}")
    base = tmp_path_factory.mktemp("wine") / "Program Files é"
    execute(ROOT / "tests/wine_python.sh", base, cwd=ROOT)
    execute(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", base, ROOT, cwd=base)
    programs = [base / "python", base / "python/Scripts", base / "python/Library/bin"]
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PIP_"))} | {
        "WINEPREFIX": str(base / "prefix"),
        "WINEPATH": ";".join("Z:" + str(folder).replace("/", "\\") for folder in programs),
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b",
        "WINEDEBUG": "-all",
        "LC_ALL": "C.UTF-8",
    }

    def run(*command, cwd, status=0):
        done = subprocess.run(["wine", *command], cwd=cwd, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
        printed = (done.stdout + done.stderr).decode("utf-8", "replace")
        assert done.returncode == status, printed[-4000:]
        assert "Traceback" not in printed, printed[-4000:]
        return printed

    run("python", "-m", "ensurepip", cwd=base)
    run("python", "-m", "pip", "install", "--no-index", "--no-deps", next(base.glob("*.whl")).name, cwd=base)
    run.variables = variables
    yield run
    subprocess.run(["wineserver", "--kill"], env=variables, check=False)


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "mes études"
    path.mkdir()
    return path


@pytest.mark.slow
def test_the_tutorial_on_windows(windows, folder, made_here):
    assert "The audit passed" in follow_tutorial(folder, lambda *command: windows(*command, cwd=folder))
    predicted, here = (pd.read_csv(place / "predicted.csv") for place in (folder, made_here))
    pd.testing.assert_frame_equal(predicted, here, rtol=1e-6)


@pytest.mark.slow
def test_color_columns_and_snakemake_on_windows(windows, folder):
    table = simulated(30).rename(columns={"a": "a*", "y": "ΔE"})
    table.to_csv(folder / "all colors.csv", index=False)  # a* must not stand for this file
    command = ["farina", "run", "all colors.csv", "-x", "a*", "-x", "b", "--minimize", "ΔE", "--preset", "quick"]
    assert "ΔE is predicted" in windows(*command, "--folds", "2", cwd=folder)
    results = folder / "results/all colors"
    assert (results / "tables/optimum.csv").read_bytes().startswith("\ufeffa*,b,ΔE_predicted".encode())
    metrics = (results / "metrics.json").read_bytes()

    shutil.rmtree(results)
    windows("farina", "init", cwd=folder)
    assert "ΔE is predicted" in windows("python", "-m", "snakemake", "--cores", "2", cwd=folder)
    assert (results / "metrics.json").read_bytes() == metrics
    assert "Nothing to be done" in windows("python", "-m", "snakemake", "--cores", "2", cwd=folder)


@pytest.mark.slow
@needs("chromium")
def test_the_app_and_its_starter_on_windows(windows, folder):
    starts = [("farina", "app"), ("cmd", "/c", "Start Farina.cmd")]
    with chromium() as browser:
        for command in starts:
            server = serving(folder, "wine", *command, "--no-browser", variables=windows.variables)
            with server as address, opened(browser, address) as tab:
                tab.click("Try the flatbread example")
                tab.arrives_at("table").says("9 curves")
                assert "conductivity is predicted" in tab.run("Fit the model")
                tab.click("Quit")
                tab.says("Farina has closed")
    assert "The audit passed" in execute("farina", "audit", cwd=folder).stdout


@pytest.mark.slow
def test_the_estimators_on_windows(windows, folder):
    script = """
import numpy, farina
x = numpy.random.default_rng(0).uniform(-1, 1, (40, 2))
for estimator in farina.AutoRegressor(preset="quick"), farina.NetworkRegressor(restarts=2):
    assert estimator.fit(x, x[:, 0] ** 2 + x[:, 1]).score(x, x[:, 0] ** 2 + x[:, 1]) > 0.99
print("fitted")
"""
    (folder / "fit.py").write_text(script)
    assert "fitted" in windows("python", "fit.py", cwd=folder)


@pytest.mark.slow
def test_results_made_here_pass_the_audit_on_windows(windows, made_here):
    assert "The audit passed" in windows("farina", "audit", cwd=made_here)


@pytest.mark.slow
def test_they_pass_with_another_blas_kernel(made_here):
    printed = execute(*WITH_OTHER_KERNELS, "audit", cwd=made_here, **OLD_PROCESSOR).stdout
    assert "The audit passed" in printed
    assert "equal within a relative tolerance" in printed


def forge_receipts(study):
    for job in study.jobs:
        receipt = study.receipt(job)
        forged = Receipt(receipt.key, {name: file_hash(study.results / name) for name in receipt.files})
        study.receipt_file(job).write_text(forged.text())


@pytest.mark.slow
@pytest.mark.parametrize("changed", ["responses", "given"])
def test_an_optimum_that_does_not_follow_from_the_model_fails(made_here, tmp_path, changed):
    study = StudyJobs(Project(shutil.copytree(made_here, tmp_path / "copy")), "baking")
    path = study.folder / "work/process.json"
    process = json.loads(path.read_text())
    process[""]["optimum"]["offers"][0]["setting"][changed][0][-1] *= 1.01
    path.write_text(json.dumps(process, separators=(",", ":")) + "\n")
    forge_receipts(study)
    assert "results/baking/work/process.json" in [
        found.subject for found in audit(study, 2) if not found.outcome.passes
    ]


def archive(text, system):
    file = io.BytesIO()
    member = zipfile.ZipInfo("sheet.xml")
    member.create_system = system
    with zipfile.ZipFile(file, "w") as book:
        book.writestr(member, text)
    return file.getvalue()


def picture(changed_pixels, level):
    pixels = np.zeros((300, 300), np.uint8)
    pixels.flat[:changed_pixels] = level
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return file.getvalue()


def drawing(x, label, name):
    return f'<path clip-path="url(#p{name})" d="M {x} 2"/><text x="1">{label}</text>'.encode()


@pytest.mark.parametrize(
    ("name", "original", "same", "other"),
    [
        ("a.xlsx", archive("<v>1.25</v>", 3), archive("<v>1.2500000001</v>", 0), archive("<v>1.26</v>", 3)),
        ("a.docx", archive("R² 0.95", 3), archive("R² 0.95", 0), b"no archive"),
        ("a.png", picture(0, 0), picture(500, 1), picture(50, 255)),
        ("a.svg", drawing(1.5, 0.951, "0" * 10), drawing(1.500001, 0.951, "a" * 10), drawing(1.5, 0.952, "0" * 10)),
    ],
    ids=["xlsx", "docx", "png", "svg"],
)
def test_files_agree_in_substance_alone(name, original, same, other):
    assert files_agree(name, original, same)
    assert not files_agree(name, original, other)


@pytest.mark.parametrize("seed", range(5))
def test_the_axes_of_a_design_do_not_turn_with_its_last_bits(seed):
    runs = lab.composite_points(4, centers=3, arm=2)
    jittered = runs * (1 + 1e-15 * np.random.default_rng(seed).normal(size=runs.shape))
    axes = principal_axes(runs)[1]
    np.testing.assert_allclose(principal_axes(jittered)[1], axes, atol=1e-10)
    np.testing.assert_allclose(axes @ axes.T, np.eye(4), atol=1e-12)
