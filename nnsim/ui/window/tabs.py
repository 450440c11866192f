"""The tabs of the card on the right: each a way of explaining a run, and when it applies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim.experiment.run import Run
from nnsim.experiment.work import Work
from nnsim.teaching.exercises.gates import is_truth_table
from nnsim.ui.files.file_actions import FileActions
from nnsim.ui.files.study_table import export_study
from nnsim.ui.session.session import Session
from nnsim.ui.views.canvas.plot import Canvas
from nnsim.ui.views.model.activation import ActivationView
from nnsim.ui.views.model.backprop.view import BackpropView
from nnsim.ui.views.model.formula import FormulaView
from nnsim.ui.views.model.hidden_space import HiddenSpaceView
from nnsim.ui.views.model.landscape.view import LandscapeView
from nnsim.ui.views.model.network.view import NetworkView
from nnsim.ui.views.model.scene_3d import Scene3DView
from nnsim.ui.views.results.compare import CompareView
from nnsim.ui.views.results.confusion import ConfusionView
from nnsim.ui.views.results.digits.view import DigitsView
from nnsim.ui.views.results.predicted import PredictedView
from nnsim.ui.views.results.reconstructions import ReconstructionsView
from nnsim.ui.views.results.roc.view import RocView
from nnsim.ui.views.results.table.view import TableView
from nnsim.ui.views.results.truth_table import TruthTable
from nnsim.ui.views.studies.scores import ScoresView
from nnsim.ui.views.studies.sweep import SweepView
from nnsim.viewmodels.tabs.digits import are_digits
from nnsim.viewmodels.tabs.scene_3d import has_3d_scene


@dataclass(frozen=True)
class Tab:
    key: str
    """Also the view's object name, and its name in lessons and on the command line."""
    title: str
    tip: str
    make: Callable[[Session, FileActions], QWidget]
    applies: Callable[[Run], bool] = lambda run: True
    needs_rival: bool = False
    needs_study: bool = False

    def is_offered(self, work: Work) -> bool:
        lacks = (self.needs_rival and not work.rival) or (self.needs_study and not work.study)
        return not lacks and self.applies(work.run)


# In order of priority: tabs that do not fit in the row go under "More".
TABS = [
    Tab(
        "compare",
        "Other run",
        "The second run, on the same points. It keeps its settings.",
        lambda session, files: CompareView(session, Canvas(session, of_rival=True)),
        needs_rival=True,
    ),
    Tab(
        "reconstructions",
        "Rebuilt",
        "Each point's input x, its code in the narrowest layer, and the output h made from that.",
        lambda session, files: ReconstructionsView(session),
        lambda run: run.points.are_own_targets,
    ),
    Tab(
        "formula",
        "Formula",
        "The fitted h(x) with its numbers, and how least squares finds them.",
        lambda session, files: FormulaView(session),
        lambda run: (
            run.points.task == "regression"
            and run.settings.is_linear
            and run.problem.shape[-1] == 1
        ),
    ),
    Tab(
        "network",
        "Network",
        "Each picture shows a neuron's output x across the canvas, and each link a weight w. "
        "Point at one to see more; drag a link or bias, or click to type it.",
        lambda session, files: NetworkView(session),
    ),
    Tab(
        "backprop",
        "Backprop",
        "Step through the next update: s, x, e, δ and the new w.",
        lambda session, files: BackpropView(
            session, Canvas(session, picks_only=True), files.save_worksheet
        ),
        lambda run: run.settings.rule.takes_steps,
    ),
    Tab(
        "truth-table",
        "Truth table",
        "Each combination of inputs, with its target y and the model's s and h.",
        lambda session, files: TruthTable(session),
        lambda run: is_truth_table(run.points),
    ),
    Tab(
        "digits",
        "Digits",
        "Draw a digit and watch the outputs h. See the weights w as images, and what is misread.",
        lambda session, files: DigitsView(session),
        lambda run: are_digits(run.points),
    ),
    Tab(
        "predicted",
        "Predicted",
        "Each point's prediction h against its actual value y.",
        lambda session, files: PredictedView(session),
        lambda run: run.points.task == "regression",
    ),
    Tab(
        "table",
        "Table",
        "Type, copy and paste exact points (x, y), and see the prediction for each.",
        lambda session, files: TableView(session),
    ),
    Tab(
        "hidden-space",
        "Hidden space",
        "The points where a hidden layer's outputs x put them.",
        lambda session, files: HiddenSpaceView(session),
        lambda run: bool(run.settings.hidden),
    ),
    Tab(
        "landscape",
        "Landscape",
        "The loss over two weights w, and the path that training took.",
        lambda session, files: LandscapeView(session),
        lambda run: (
            run.problem.training_count > 0
            and len(run.state.weights) - run.settings.no_bias * sum(run.problem.shape[1:]) > 1
        ),
    ),
    Tab(
        "activation",
        "Activation",
        "θ(s) and its slope, with each point placed at its s.",
        lambda session, files: ActivationView(session),
        lambda run: any(
            theta.elementwise and not theta.is_identity for theta in run.problem.activations
        ),
    ),
    Tab(
        "3d",
        "3-D",
        "h over both inputs, or the separating plane of three.",
        lambda session, files: Scene3DView(session),
        has_3d_scene,
    ),
    Tab(
        "confusion",
        "Confusion",
        "For each class y, what the model takes its points for.",
        lambda session, files: ConfusionView(session),
        lambda run: run.points.task == "classification",
    ),
    Tab(
        "roc",
        "Cutoff",
        "Drag the cutoff, and see precision, recall and the ROC curve follow.",
        lambda session, files: RocView(session),
        lambda run: run.problem.cutoff is not None,
    ),
    Tab(
        "sweep",
        "Try several",
        "Train many runs at once: several values of a setting such as η, folds, samples or starts.",
        lambda session, files: SweepView(session, partial(export_study, session, files)),
        lambda run: run.problem.training_count > 0,
    ),
    Tab(
        "scores",
        "Scores",
        "The runs of “Try several” summed up: as curves, bars, a heat map or a histogram.",
        lambda session, files: ScoresView(session, partial(export_study, session, files)),
        needs_study=True,
    ),
]


def offered_tabs(work: Work) -> list[Tab]:
    return [tab for tab in TABS if tab.is_offered(work)]


def chosen_tab(work: Work, key: str) -> Tab:
    """The tab with that key, or else the first that applies."""
    offered = offered_tabs(work)
    return next((tab for tab in offered if tab.key == key), offered[0])
