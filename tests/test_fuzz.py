"""Each damaged input loads and can be used, or is refused with a message.

NNSIM_FUZZ=100 makes a hundred times as many inputs.
"""

import csv
import io
import itertools
import json
import os
import random
import time
import traceback
from dataclasses import replace
from importlib.resources import files

import msgspec
import numpy as np
import pytest
from data.tables.formats.test_spreadsheet import ods, xls, xlsx
from support import TESTS, forward_by, mutations, run_on

from nnsim import NnsimError
from nnsim.data.tables.from_table import points_from_table
from nnsim.data.tables.table import read_table
from nnsim.data.targets import ColumnOptions
from nnsim.experiment import changes
from nnsim.experiment.io.loading import load
from nnsim.experiment.io.report import figures
from nnsim.experiment.io.saving import save, saved_work
from nnsim.experiment.playback import seek
from nnsim.experiment.work import Work
from nnsim.learning.terms import evaluate_finite, make_terms
from nnsim.teaching.lessons import schema, staging
from nnsim.teaching.lessons.library import read_lesson

TIMES = int(os.environ.get("NNSIM_FUZZ", "1"))
RESOURCES, SAVED = files("nnsim_resources"), TESTS / "saved"
PENGUINS = (RESOURCES / "data" / "penguins.csv").read_text(encoding="utf-8").splitlines()[:9]
ROWS = list(csv.reader(io.StringIO("\n".join(PENGUINS))))
ARFF = "@relation r\n@attribute a real\n@attribute 'b c' {p,q}\n@data\n1.5,p\n?,q\n{0 2,1 q}\n3,q\n"
TERMS = ["x1", "x₁²x₂", "2X1 − 1", "max(x2, 0)", "cos(pi*x1)", "sqrt(abs(x1))/(1+e^-x2)", "1.5e3"]


def fuzz(samples, mutate, use, count):
    loaded, refused, slowest, faults = 0, 0, 0.0, {}
    for seed in range(count * TIMES):
        chance = random.Random(seed)
        mutant = mutate(chance.choice(samples), chance)
        began = time.process_time()
        try:
            use(mutant)
            loaded += 1
        except NnsimError as error:
            assert 10 < len(str(error)) < 1000, f"seed {seed}"
            refused, slowest = refused + 1, max(slowest, time.process_time() - began)
        except Exception as error:
            place = "".join(traceback.format_tb(error.__traceback__)[-3:])
            faults.setdefault(place, f"seed {seed}: {mutant[:200]!r}\n{place}{error!r:.300}")
    print(f"{loaded} loaded, {refused} refused, the slowest of those in {slowest:.2f} s")
    assert not faults, "\n\n".join(faults.values())
    assert loaded and refused


@pytest.fixture
def file(tmp_path):
    def holding(content):
        (path := tmp_path / "mutant").write_bytes(content)
        return path

    return holding


def compared():
    work = Work(run_on("xor", steps=3, optimizer="momentum", terms=["x1*x2", "x1"]))
    rival = changes.change_settings(work.run, learning_rate=0.1)
    return replace(work, rival=rival, spare=run_on("line").points)


def test_experiments(file):
    def use(content):
        work = load(file(content))
        run = forward_by(seek(work.run, min(1, work.run.end.step)), 30)
        json.dumps(figures(run), allow_nan=False)
        save(work, file(b""))

    samples = [path.read_bytes() for path in sorted(SAVED.glob("*/*.nnsim"))]
    fuzz([*samples, msgspec.json.encode(saved_work(compared()))], mutations.of_json, use, 250)


def test_a_scaling_that_overflows_is_refused(file):
    saved = json.loads((SAVED / "format-1" / "edited-mlp.nnsim").read_bytes())
    saved["scaling"]["terms"]["spread"][0] = 1e-320
    with pytest.raises(NnsimError, match="scaling does not fit"):
        load(file(json.dumps(saved).encode()))


def test_lessons(file):
    def briefly():
        calls = itertools.count()
        return lambda: next(calls) < 3

    def use(content):
        for stage in read_lesson(file(content)).stages:
            work = staging.load_stage(stage, briefly())
            for action in stage.actions:
                work = staging.apply_action(work, action, briefly())
            json.dumps(figures(work.run), allow_nan=False)

    lessons = [*sorted(RESOURCES.glob("lessons/*.nnsim")), *sorted(SAVED.glob("*/lessons/*.nnsim"))]
    # A stage at a time, so that the time goes on the one that was damaged.
    samples = [
        msgspec.json.encode(schema.Lesson(lesson.format, "lesson", lesson.title, [stage]))
        for lesson in map(read_lesson, lessons)
        for stage in lesson.stages
    ]
    fuzz(samples, mutations.of_json, use, 200)


def read_points(path):
    points, _ = points_from_table(read_table(path), ColumnOptions())
    assert len(points) and np.isfinite(points.x).all() and np.isfinite(points.y).all()


def test_text_tables(file):
    plain = "\n".join(PENGUINS)
    texts = [
        plain,
        ARFF,
        "Survey\n\n" + plain.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS),
        "\n".join(f"| {' | '.join(row)} |" for row in [ROWS[0], ["---"] * len(ROWS[0]), *ROWS[1:]]),
        (RESOURCES / "data" / "anscombe-1.csv").read_text().replace(",", "  "),
    ]
    samples = [*(text.encode() for text in texts), plain.replace(",", "\t").encode("utf-16")]
    fuzz(samples, mutations.of_bytes, lambda content: read_points(file(content)), 500)


@pytest.mark.parametrize("book", [xlsx, ods, xls])
def test_spreadsheets(file, book):
    def mutate(content, chance):
        packed = book is not xls and chance.random() < 0.8
        return (mutations.of_archive if packed else mutations.of_bytes)(content, chance)

    rows = [["size", "weight", "kind"], [1.5, 20, "b"], [-0.1, 3e21, "a"], [3.5, 10, "b"]]
    fuzz([book({"one": rows})], mutate, lambda content: read_points(file(content)), 60)


def test_terms():
    def use(content):
        terms = make_terms(2, 1, (content.decode(errors="surrogateescape"),))
        assert terms[0].label
        assert np.isfinite(evaluate_finite(terms, np.array([[4.0, -1.0], [0.0, 0.5]]))).all()

    pieces = [*mutations.PIECES, *(t.encode() for t in [*TERMS, "lambda:", "1j", "0x", "**", "if"])]
    samples = [term.encode() for term in TERMS]
    fuzz(samples, lambda term, chance: mutations.of_bytes(term, chance, pieces), use, 2000)
