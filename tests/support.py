"""What the tests share."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from farina.analysis.process import analyze_process, resolve_goals
from farina.experiment.splitting import split_rows
from farina.experiment.structure import experiment_of
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.new_study import propose_model, write_study
from farina.pipeline.project import Project
from farina.search.baselines import predict_baselines
from farina.search.evaluation import evaluate
from farina.search.selection import find_models, normalize, search_of, training_sets
from farina.study import Study
from farina.tables.reading import sheet_of
from farina.tables.validation import validate

ROOT = Path(__file__).resolve().parent.parent
RAW = ROOT / "data" / "raw"
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public data in ../shared/data is absent")


def needs(program):
    return pytest.mark.skipif(shutil.which(program) is None, reason=f"{program} is not installed")


@dataclass
class Analysis:
    """A study's stages, without files."""

    study: Study
    frame: pd.DataFrame

    @cached_property
    def problem(self):
        return validate(self.study, sheet_of(self.frame))[""]

    @cached_property
    def experiment(self):
        return experiment_of(self.problem, self.study)

    @property
    def samples(self):
        return self.experiment.samples

    @cached_property
    def splits(self):
        return split_rows(self.experiment, self.study.split, seed=self.study.seed)

    @cached_property
    def search(self):
        return search_of(self.study)

    @cached_property
    def training_sets(self):
        return training_sets(self.samples, self.splits.outer, normalize(self.search, self.samples, self.splits.outer))

    def selection_of(self, split):
        return find_models(self.samples, [split], self.study).final

    @cached_property
    def final(self):
        return self.selection_of(self.splits.final)

    @cached_property
    def selections(self):
        return find_models(self.samples, self.splits.outer, self.study)

    @cached_property
    def evaluation(self):
        baselines = predict_baselines(self.samples, self.splits.judged)
        return evaluate(self.experiment, self.splits, self.selections, baselines)

    def process(self, model):
        return analyze_process(self.experiment, model, resolve_goals(self.experiment, self.study), self.study)


def analysis_of(frame, outputs=("y",), **settings):
    settings.setdefault("inputs", [name for name in frame.columns if name not in outputs])
    return Analysis(Study(table="table.csv", outputs=list(outputs), **settings), frame)


def start_study(project, table, name, options, force):
    """`options` may be any settings of a study."""
    return write_study(project, table, propose_model(table, options), name=name, force=force)


def problem_of(frame, outputs=("y",), **settings):
    return analysis_of(frame, outputs, **settings).problem


def frames(result):
    return {name: table.frame() for name, table in result.tables().items()}


def simulated(rows=60, seed=0, noise=0.05):
    """y = sin(2a) + b² + (1 if kind is 'rye') + noise; c has no effect."""
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.uniform(-1, 1, (rows, 3)).round(3), columns=["a", "b", "c"])
    frame["kind"] = np.resize(["oat", "rye", "wheat"], rows)
    truth = np.sin(2 * frame.a) + frame.b**2 + (frame.kind == "rye")
    return frame.assign(y=(truth + generator.normal(0, noise, rows)).round(4))


def composite_design():
    """A rotatable central composite design in three factors, with six center runs."""
    corners = [(a, b, c) for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)]
    points = np.vstack([corners, 1.682 * np.eye(3), -1.682 * np.eye(3), np.zeros((6, 3))])
    return pd.DataFrame(points, columns=["a", "b", "c"])


def environment(**variables):
    return {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", **variables}


def execute(*command, cwd, check=True, **variables):
    """Run a program of the test environment as a user would."""
    result = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment(**variables), capture_output=True, text=True
    )
    if check:
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result


def refused(*command, cwd):
    """The plain message of a command that must fail."""
    result = execute(*command, cwd=cwd, check=False)
    assert result.returncode != 0
    assert "Traceback" not in result.stdout + result.stderr
    return result.stdout + result.stderr


TUTORIAL = ["predicting.md", "optimizing.md", "new-samples.md", "audits.md"]  # the pages that use the flatbread table


def follow_tutorial(folder, run):
    """Types each command into `run`, and each line of YAML into the study. Returns all that `run` returned."""
    shutil.copy(RAW / "flatbread.csv", folder)
    printed = ""
    pages = "".join((ROOT / "docs" / page).read_text("utf-8") for page in TUTORIAL)
    for language, block in re.findall(r"(?s)```(sh|yaml)\n(.*?)```", pages):
        if language == "yaml":
            with (folder / "studies/baking.yaml").open("a") as study:
                study.write(block)
        else:
            printed += "".join(run(*shlex.split(line)) for line in block.splitlines())
    return printed


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


SMALL_STUDY = """\
table: data/raw/dough.csv
inputs: [a, b, kind]
outputs: [y]
split: {test: 0.25}
sweep: {topologies: [2, 3], restarts: 2}
"""


def small_project(folder, study=SMALL_STUDY):
    (folder / "studies").mkdir(parents=True)
    (folder / "data/raw").mkdir(parents=True)
    simulated(40).to_csv(folder / "data/raw/dough.csv", index=False)
    (folder / "studies/dough.yaml").write_text(study)
    return folder


def stale_stages(folder):
    return {job.stage.name for job in StudyJobs(Project(folder), "dough").stale()}
