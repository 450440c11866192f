"""A program written against nnsim 0.1.0, with its public names only. Never update it.

It works in the current folder, and prints its findings as JSON. program.json is what 0.1.0 printed.
"""

import contextlib
import inspect
import io
import json
import runpy
import shlex
import sys
from pathlib import Path

import nnsim

KEYS = [
    *("task", "model", "inputs", "terms", "rows", "skipped_rows", "classes", "weights", "steps"),
    *("epochs", "status", "loss", "accuracy", "sse", "validation_loss", "validation_accuracy"),
]
VIEWS = {
    "--dataset xor-gate --hidden 2": "window canvas loss weights network backprop truth-table "
    "table hidden-space landscape activation confusion",
    "--dataset plane --points 9": "formula predicted 3d sweep",
    "--dataset digits --model neuron": "digits",
    "comparison.nnsim": "compare",
}
COMMANDS = [
    "lessons",
    "train --dataset circle --epochs 2",
    "train --dataset line",
    "train --dataset sine --model polynomial --points 30 --noise 0.2 --degree 4 --l2 0.01",
    "train --dataset and-gate --coding zero-one --model perceptron --output-activation step",
    "train --dataset iris --positive-class setosa --model neuron --steepness 2 --steps 9",
    "train --dataset moons --hidden 3,2 --activation relu,sigmoid --optimizer adam --l1 0.001 "
    "--batch-size 7 --order random --loss half-squared --validation 0.3 --seed 4 --epochs 3",
    "train table.csv --inputs a,b --target y --separator semicolon --decimal comma --header 1 "
    "--task regression --terms 'x1, x1*x2' --solver gradient --init zero --learning-rate 0.1 "
    "--scale standard --freeze-biases --steps 5 --save run.nnsim --export w.json "
    "--export model.py --export loss.csv",
    "train run.nnsim --from-step 2 --steps 1",
    "train table.csv --weights w.json --solver gradient --no-bias --steps 0",
    "train --lesson xor --stage 2 --steps 3",
    "train comparison.nnsim --epochs 1",
    "explain --dataset xor-gate --hidden 2 --point 3 --decimals 4",
    "explain run.nnsim",
]


def command(line):
    """Runs `python -m nnsim`, and returns its exit status and what it printed."""
    printed, sys.argv = io.BytesIO(), ["nnsim", *shlex.split(line)]
    with (
        contextlib.redirect_stdout(stream := io.TextIOWrapper(printed)),
        contextlib.redirect_stderr(io.TextIOWrapper(io.BytesIO())),
    ):
        try:
            runpy.run_module("nnsim", run_name="__main__")
        except SystemExit as stop:
            stream.flush()
            return stop.code or 0, printed.getvalue().decode()


def attributes(result):
    assert isinstance(result, nnsim.Result)
    return {key: getattr(result, key) for key in KEYS}


found = {}
gate = nnsim.train([[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "no", "no", "yes"], model="perceptron")
gate.save(path="and.nnsim")
found["gate"] = attributes(nnsim.load(path=Path("and.nnsim")))
found["labels"] = gate.predict(x=[[1, 1], [0, 1]]).tolist()
line = nnsim.train(x=[1, 2, 3, 4], y=[2.0, 4.1, 5.9, 8.2])
found["line"], found["values"] = attributes(line), line.predict([5, 6]).tolist()
found["network"] = attributes(nnsim.train(dataset="blobs", hidden=[2], learning_rate=0.1, epochs=2))
found["show"] = next(iter(inspect.signature(nnsim.show).parameters))
try:
    nnsim.train(dataset="no such set")
except nnsim.NnsimError:
    found["refused"] = True

Path("table.csv").write_text("a;b;y\n1;0,5;2\n2;1,5;3,5\n3;1;7\n4;3;8,5\n")
Path("comparison.nnsim").write_bytes(Path(__file__).with_name("comparison.nnsim").read_bytes())
for each in COMMANDS:
    status, text = command(each + " --json")
    found[each] = status, json.loads(text)
found["lessons"] = {each["name"]: bool(each["title"]) for each in found["lessons"][1]}
status, text = command("predict run.nnsim table.csv")
header, *rows = (row.split(",") for row in text.split())
found["predict"] = status, header, [[float(cell) for cell in row] for row in rows]
found["exports"] = {
    "weights": json.loads(Path("w.json").read_text()),
    "history": Path("loss.csv").read_text().split()[0],
    "script": runpy.run_path("model.py")["predict"]([[2, 1]]).tolist(),
}
found["statuses"] = [
    command(each)[0]
    for each in (
        "--version",
        "train missing.csv",
        "train table.csv --sheet 1",
        "train --dataset line --solver gradient --learning-rate 9",
        "explain run.nnsim --output sheet.md",
    )
]
for source, views in VIEWS.items():
    for view in views.split():
        status, _ = command(f"render {source} --view {view} --size 320x200 --output {view}.png")
        found[f"view {view}"] = status, Path(f"{view}.png").read_bytes()[1:4].decode()
print(json.dumps(found))
