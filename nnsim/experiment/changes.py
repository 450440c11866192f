"""What a user can do to a run. Each function returns the changed run, or raises NnsimError."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from nnsim._errors import NnsimError
from nnsim.data.cells import to_number
from nnsim.data.generators import can_draw, generate_like
from nnsim.data.points import LabelType, Points, Recipe, empty_canvas
from nnsim.data.real import source_of
from nnsim.experiment.config.presets import adapt, resolve
from nnsim.experiment.config.settings import SPECS, Settings
from nnsim.experiment.config.value_types import parse
from nnsim.experiment.edits import (
    AddPoints,
    ChangeSettings,
    Edit,
    HoldOut,
    MovePoints,
    RemovePoints,
    SetWeight,
    SetWeights,
    TrainOn,
)
from nnsim.experiment.experiment import InitialWeights, LogEntry, set_up
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.run import Run, finite_scores
from nnsim.experiment.training.history import row_of
from nnsim.experiment.training.problem import Problem
from nnsim.learning.activations import ACTIVATIONS
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import layers_of

CANVAS_CLASSES = 10

# The usual model for regression would copy an autoencoder's inputs, and learn nothing of note.
_SIGMOIDS = {
    "model": "mlp",
    "activation": "sigmoid",
    "output_activation": "sigmoid",
    "loss": "cross-entropy",
    "optimizer": "adam",
    "scale": "none",
}
_ENCODER = _SIGMOIDS | {"hidden": "3", "learning_rate": "0.1", "batch_size": "2"}
_DIGITS_ENCODER = _SIGMOIDS | {"hidden": "12", "learning_rate": "0.01", "batch_size": "50"}


def new_run(points: Points, **choices: object) -> Run:
    own = own_model(points)
    if own and parse("model", SPECS["model"].kind, choices.get("model", "mlp")) == "mlp":
        return Run.start(set_up(points, adapt(resolve(own, points), points, **choices)))
    return Run.start(set_up(points, resolve(choices, points)))


def own_model(points: Points) -> dict[str, str]:
    """The settings that a built-in autoencoder's points come with. Other points have none."""
    if not points.are_own_targets:
        return {}
    if points.recipe:
        return _ENCODER
    source = source_of(points)
    return _DIGITS_ENCODER if source and source.encodes else {}


def restart(run: Run, points: Points | None = None, settings: Settings | None = None) -> Run:
    """Goes back to step 0, with the newest points and settings unless others are given."""
    points = run.end_problem.points if points is None else points
    settings = settings or adapt(run.end_problem.settings, points)
    experiment, initial = run.experiment, None
    if settings.init == "given":
        initial = InitialWeights(
            layers_of(experiment.weights, run.problem.shape), experiment.scaling
        )
        if initial.shape != Problem(points, settings, None).shape:
            settings, initial = adapt(settings, points, init=None), None
        elif _scaling_depends_on(settings) != _scaling_depends_on(experiment.settings):
            # The old scaling no longer describes what it scaled.
            initial = InitialWeights(initial.layers)
    return Run.start(set_up(points, settings, initial))


def _scaling_depends_on(settings: Settings) -> object:
    return settings.terms, settings.no_bias, ACTIVATIONS[settings.output_activation].is_identity


def restart_with(run: Run, /, **changes: object) -> Run:
    return restart(run, settings=adapt(run.end_problem.settings, run.end_problem.points, **changes))


def draw_new_weights(run: Run) -> Run:
    return restart_with(run, seed=(run.end_problem.settings.seed + 1) % 2**32, init="random")


def edit(run: Run, change: Edit) -> Run:
    """Makes an edit at the step on screen. Later training is dropped, but later points are kept."""
    return _edit_here(with_later_points(run), change)


def with_later_points(run: Run) -> Run:
    later = run.later_points
    if not len(later):
        return run
    return _edit_here(run, AddPoints(later.ids.tolist(), later.x.tolist(), later.y.tolist()))


def _edit_here(run: Run, change: Edit) -> Run:
    problem = change.on_problem(run.problem)
    settings = adapt(problem.settings, problem.points)
    if run.state.step == 0 and isinstance(change, SetWeight | SetWeights):
        # Weights set by hand before training are what a restart returns to.
        return start_from_weights(run, change.on_state(problem, run.state).weights)
    if run.state.step == 0 or settings.restarts_from(run.settings):
        return restart(run, problem.points, settings)
    run = run.logged(change)
    return run if settings == run.settings else run.logged(ChangeSettings(settings))


def start_from_weights(run: Run, weights: Floats) -> Run:
    """Goes back to step 0 with these weights, which are in the run's scaled units."""
    problem = run.end_problem
    kept = {"scale": "standard"} if problem.scaling else {}
    settings = adapt(problem.settings, problem.points, init="given", **kept)
    initial = InitialWeights(layers_of(weights, problem.shape), problem.scaling)
    return Run.start(set_up(problem.points, settings, initial))


def set_weights(run: Run, weights: Floats) -> Run:
    return edit(run, SetWeights(weights.tolist()))


def train_on(run: Run, point: int) -> Run:
    """Makes one update on that point alone."""
    if not run.settings.rule.takes_steps or point not in run.problem.training.ids:
        raise NnsimError("A held-out point is never trained on.")
    if run.status == "converged":
        return run
    return advance(
        with_later_points(run).logged(TrainOn(point)), Goal(run.state.step + 1), record_steps=True
    )


def change_settings(run: Run, **changes: object) -> Run:
    settings = adapt(run.settings, run.points, **changes)
    if replace(settings, chosen=()) == replace(run.settings, chosen=()):
        return run
    if settings.restarts_from(run.settings):
        return restart_with(run, **changes)
    if settings.cutoff != run.settings.cutoff:
        others = {name: value for name, value in changes.items() if name != "cutoff"}
        return change_settings(_with_cutoff(run, settings.cutoff), **others)
    return edit(run, ChangeSettings(settings))


def _with_cutoff(run: Run, cutoff: float) -> Run:
    """The cutoff has no part in training. So it holds at every step, and no step is dropped."""

    def changed(settings: Settings) -> Settings:
        return replace(settings, cutoff=cutoff, chosen=tuple(sorted({*settings.chosen, "cutoff"})))

    log = tuple(
        LogEntry(entry.step, ChangeSettings(changed(entry.change.settings)))
        if isinstance(entry.change, ChangeSettings)
        else entry
        for entry in run.experiment.log
    )
    problem = replace(run.problem, settings=changed(run.settings))
    scores = finite_scores(problem, run.state)
    run = replace(
        run,
        experiment=replace(run.experiment, settings=changed(run.experiment.settings), log=log),
        problem=problem,
        scores=scores,
        end_problem=replace(run.end_problem, settings=changed(run.end_problem.settings)),
        last_scored=None,
    )
    if run.rewound:
        return run
    return replace(run, history=run.history.edited(row_of(problem, run.state, scores)))


def reshape(run: Run, hidden: Sequence[int]) -> Run:
    """A layer of 0 neurons is removed. Each layer keeps its own activation, if it has one."""
    kept, names = [i for i, size in enumerate(hidden) if size], run.settings.activation
    own = [names[min(i, len(names) - 1)] for i in kept]
    activation = {"activation": own or None} if len(names) > 1 else {}
    return change_settings(run, hidden=[hidden[i] for i in kept], **activation)


def add_points(run: Run, x: ArrayLike, y: ArrayLike) -> Run:
    new, first = _checked_points(run, x, y), run.end_problem.points.next_id
    return edit(
        run, AddPoints(list(range(first, first + len(new))), new.x.tolist(), new.y.tolist())
    )


def move_points(run: Run, ids: Sequence[int], x: ArrayLike, y: ArrayLike) -> Run:
    moved = _checked_points(run, x, y)
    return edit(run, MovePoints(list(ids), moved.x.tolist(), moved.y.tolist()))


def _checked_points(run: Run, x: ArrayLike, y: ArrayLike) -> Points:
    count, points = len(np.asarray(x)), run.points
    if (np.size(x), np.size(y)) != (count * points.x.shape[1], count * points.y.shape[1]):
        raise NnsimError("Those points do not fit this data.")
    return Points.of(points.columns, x, y)


def set_targets(run: Run, ids: Sequence[int], value: float) -> Run:
    """Gives these points another class, or another value of the first target."""
    chosen = run.points.only(run.points.among(ids))
    y = chosen.y.copy()
    y[:, 0] = value
    return move_points(run, chosen.ids.tolist(), chosen.x, y) if len(chosen) else run


def remove_points(run: Run, ids: Sequence[int]) -> Run:
    present = run.points.ids[run.points.among(ids)].tolist()
    return edit(run, RemovePoints(present)) if present else run


def hold_out_share(run: Run, share: float) -> Run:
    points = run.points
    require_some_to_train_on(share, points.test_share)
    split = points.split(share, _split_seed(points, run.settings.seed))
    return edit(run, HoldOut(split.ids[split.held_out].tolist(), share))


def set_test_share(run: Run, share: float) -> Run:
    """Starts over, since a point that has been trained on is no test."""
    points = run.end_problem.points
    if share == points.test_share and bool(share) == bool(points.test_count):
        return run
    require_some_to_train_on(points.share, share)
    return restart(run, points.split_test(share, _split_seed(points, run.settings.seed)))


def with_test_points(run: Run, test: Points) -> Run:
    """Takes a test set from elsewhere. It starts over only if an earlier one's points come back."""
    if test.columns != run.points.columns:
        raise NnsimError("Those points do not fit this data.")
    if run.points.test_share:
        return restart(run, run.end_problem.points.with_test_points(test))
    first = run.experiment.points.with_test_points(test)

    def tested(problem: Problem) -> Problem:
        return replace(problem, points=replace(problem.points, test=first.test))

    return replace(
        run,
        experiment=replace(run.experiment, points=first),
        problem=tested(run.problem),
        end_problem=tested(run.end_problem),
    )


def with_held_out_points(run: Run, more: Points) -> Run:
    """Starts over with points from elsewhere as the held-out ones."""
    if more.columns != run.points.columns:
        raise NnsimError("Those points do not fit this data.")
    points = run.end_problem.points
    if not points.share:  # an earlier file's points give way, and must not be trained on instead
        points = points.only(~(points.held_out & points.clicked))
    return restart(run, points.with_held_out_points(more))


def require_some_to_train_on(held_out_share: float, test_share: float) -> None:
    if test_share and held_out_share + test_share >= 1:
        raise NnsimError(
            f"With {100 * held_out_share:.3g}% held out and {100 * test_share:.3g}% for the test, "
            "no points are left to train on."
        )


def _split_seed(points: Points, seed: int) -> int:
    return (points.recipe.seed if points.recipe else seed) + points.resplits


def hold_out_points(run: Run, ids: Sequence[int], held: bool) -> Run:
    points = run.points
    flags = np.where(points.among(ids), held, points.held_out)
    return edit(run, HoldOut(points.ids[flags].tolist(), points.share))


def clear_points(run: Run) -> Run:
    inputs = min(2, len(run.points.columns.inputs))
    return replace_points(run, empty_canvas(run.points.task, inputs))


def replace_points(run: Run, points: Points) -> Run:
    return fit_model_to(run, points, run.end_problem.settings)[0]


def fit_model_to(run: Run, points: Points, settings: Settings) -> tuple[Run, str]:
    """Starts over on other data, or as another model.

    If the model is too large for these points, or has no value at one, the nearest that works takes
    its place. The text that is returned then says so.
    """
    old = run.end_problem
    same_model = points.columns == old.points.columns and settings.model == old.settings.model
    if settings.init == "given" and not same_model:
        settings = adapt(settings, points, init=None, scale=None)
    first_error: NnsimError | None = None
    for simpler, outcome in _simpler_models(settings):
        try:
            started = restart(run, points, adapt(settings, points, **simpler))
        except NnsimError as error:
            first_error = first_error or error
        else:
            return started, f"{first_error} So {outcome}." if first_error else ""
    assert first_error is not None
    raise first_error


def _simpler_models(settings: Settings) -> Iterator[tuple[dict[str, object], str]]:
    """Changes to try in turn, each with the words for it."""
    yield {}, ""
    if settings.terms:
        yield {"terms": None}, "the typed terms were dropped"
    for degree in range(min(3, settings.degree - 1), 0, -1):
        yield {"terms": None, "degree": degree}, f"the degree is now {degree}"
    defaults: dict[str, object] = dict.fromkeys(settings.chosen)
    yield defaults | {"model": "mlp", "scale": "standard"}, "the model is now the usual MLP"


def regenerate(run: Run, recipe: Recipe) -> Run:
    """Draws the generated points afresh, and keeps the ones that were clicked."""
    return restart(run, regenerated(run.end_problem.points, recipe))


def regenerated(old: Points, recipe: Recipe) -> Points:
    points, every = generate_like(old, recipe), old.with_test_returned()
    clicked = every.only(every.clicked)
    if len(old.columns.classes) > len(points.columns.classes):
        added = old.columns.classes[len(points.columns.classes) :]
        columns = replace(points.columns, classes=points.columns.classes + added)
        points = points.throughout(lambda each: replace(each, columns=columns))
    ids = np.arange(points.next_id, points.next_id + len(clicked))
    points = points.with_clicked(ids.tolist(), clicked.x, clicked.y)
    # Without a share, these were held out by hand or came from a file for that purpose.
    return points if old.share else replace(points, held_out=points.among(ids[clicked.held_out]))


def new_sample(run: Run, times: int = 1) -> Run:
    """Starts over on other points of the same source, with the same settings and first weights."""
    return restart(run, next_sample(run.end_problem.points, run.settings.seed, times))


def next_sample(points: Points, seed: int, times: int = 1) -> Points:
    """Generated points are drawn afresh. Any others are split anew, from `seed` on."""
    if points.recipe and can_draw(points):
        return regenerated(points, replace(points.recipe, seed=points.recipe.seed + times))
    if not (points.share or points.test_share):
        raise NnsimError(
            "These points are all there is, so none can be drawn afresh. "
            "Hold out a share of them, and a new sample is a new split."
        )
    points = replace(points, resplits=points.resplits + times)
    if points.test_share:
        return points.split_test(points.test_share, _split_seed(points, seed))
    return points.split(points.share, _split_seed(points, seed))


def add_class(run: Run) -> Run:
    points = run.end_problem.points
    classes = points.columns.classes
    if not classes:
        raise NnsimError("These points have values to fit, not classes.")
    if len(classes) >= CANVAS_CLASSES:
        raise NnsimError(f"The canvas tells at most {CANVAS_CLASSES} classes apart.")
    number = int(max([len(classes), *(n for n in map(to_number, classes) if abs(n) < 1e9)])) + 1
    label_type: LabelType = "number" if points.columns.label_type == "number" else "text"
    columns = replace(points.columns, classes=(*classes, str(number)), label_type=label_type)
    return restart(run, points.throughout(lambda each: replace(each, columns=columns)))


def remove_class(run: Run, label: int) -> Run:
    points = run.end_problem.points
    classes = points.columns.classes
    if len(classes) <= 2 or label >= len(classes):
        raise NnsimError("Classification needs two classes.")
    columns = replace(points.columns, classes=classes[:label] + classes[label + 1 :])

    def without_class(each: Points) -> Points:
        rest = each.only(each.labels != label)
        return replace(rest, columns=columns, y=rest.y - (rest.y > label), recipe=None)

    return restart(run, points.throughout(without_class))
