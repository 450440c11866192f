"""The form that plans a study: a question, and beneath it the fields that it has filled in."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim._errors import NnsimError
from nnsim._limits import RUNS
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.teaching.numbers import counted
from nnsim.ui.session.session import Session
from nnsim.ui.views.studies.following import focus_of
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import Part, button, column, label, restyle, row, set_accessible
from nnsim.ui.widgets.fields import ChoiceField, TextField
from nnsim.viewmodels.studies.questions import (
    QUESTIONS,
    TypedPlan,
    question_of,
    usual_values,
    variables_for,
)
from nnsim.viewmodels.studies.race import racers_on
from nnsim.viewmodels.studies.wording import variable_title

_VALUES_TIP = "The values to try, with spaces between. For hidden neurons, 4,4 is two layers."
_COUNT_TIPS = {
    "folds": "Cut the points into k parts, and hold out each in turn. “all” leaves one point out.",
    "repeats": "Train this many times, each from other random weights w.",
    "resamples": "Train on this many fresh samples. A table's points are drawn with replacement.",
    "epochs": "How long to train each run.",
}
_GO_TIPS = {
    "Try": "Train every run from the start.",
    "Stop": "Stop, and keep what is finished (Esc).",
    "Continue": "Train the runs that are not finished.",
}


class StudyForm(ControlRow):
    def __init__(self, session: Session, *viewing: QWidget) -> None:
        """`viewing` are controls of the pictures, which share the first row."""
        self.question = ChoiceField("Question", "What to find out. It fills in the fields below.")
        self.setting = ChoiceField("Setting to try", "The setting whose values are tried.")
        self.second = ChoiceField("Second setting", "Another setting. Every pair is tried.")
        self.values = TextField("Values", _VALUES_TIP)
        self.second_values = TextField("Values of the second setting", _VALUES_TIP)
        self.counts = {name: TextField(name.capitalize(), tip) for name, tip in _COUNT_TIPS.items()}
        self.go = button("Try", _GO_TIPS["Try"], self._press, "primary")
        self.run_count = set_accessible(label(size=12), "Runs", "How many runs this plan trains.")
        self._names = {name: label(name.capitalize(), "muted", 12) for name in self.counts}
        counts: list[Part] = []
        for name, field in self.counts.items():
            field.setMinimumWidth(34)
            field.setMaximumWidth(64)
            counts += [self._names[name], field]
        vary = row(label("Vary", "muted", 12), self.setting, self.values, self.second)
        vary.addWidget(self.second_values)
        vary.addStretch(0)
        for index, share in enumerate((0, 3, 5, 3, 4)):
            vary.setStretch(index, share)
        self.setting.setMaximumWidth(135)
        self.second.setMaximumWidth(135)
        self.question.setMaximumWidth(175)
        first = row(self.question, self.go, self.run_count, None, *viewing)
        first.setStretch(0, 10)
        super().__init__(session, column(first, vary, row(*counts, None), gap=3))
        self._session, self._question = session, "values"
        self.typed = TypedPlan()
        self._is_usual = True
        """Whether the fields are still as the question filled them, and so follow the run."""
        self._plan_seen: object = None
        self._suited: object = None
        self._offers_race = False
        session.studies.ended.connect(self._offer_race)
        self.question.value_requested.connect(self._ask)
        self.setting.value_requested.connect(partial(self._vary, "first"))
        self.second.value_requested.connect(partial(self._vary, "second"))
        self._texts = {"first_values": self.values, "second_values": self.second_values}
        self._texts |= self.counts
        for name, field in self._texts.items():
            field.value_requested.connect(partial(self._type, name))
            field.setPlaceholderText("1" if name == "repeats" else "none" * (name in _COUNT_TIPS))
        self.counts["epochs"].setPlaceholderText(str(StudyPlan().epochs))

    @property
    def tip(self) -> str:
        return QUESTIONS[self._question].tip

    def refresh(self) -> None:
        run, studies = self._session.run, self._session.studies
        study = studies.study
        if (design := study and study.design) is not self._plan_seen:
            self._plan_seen = design
            self._show_plan(study.plan if study else None)
        offered = {key: each.title for key, each in QUESTIONS.items() if each.applies(run)}
        variables = variables_for(run)
        if study is None and self.typed.first not in ("", *variables):
            self._is_usual = self._is_usual or self._suited is not run.problem
        if self._is_usual and self._suited is not run.problem:
            self._question = self._question if self._question in offered else "values"
            self.typed = QUESTIONS[self._question].usual(run)
        self._suited, typed = run.problem, self.typed
        self.question.show_value(self._question, offered | {self._question: self._title})
        for field, name, other in (
            (self.setting, typed.first, typed.second),
            (self.second, typed.second, typed.first),
        ):
            options = {key: title for key, title in variables.items() if key != other}
            options |= {name: variable_title(name)} if name not in ("", *options) else {}
            field.show_value(name, {"": "and…" if field is self.second else "Nothing"} | options)
        for name, text_field in self._texts.items():
            text_field.show_value(getattr(typed, name))
        self.values.setVisible(bool(typed.first))
        self.second.setVisible(bool(typed.first))
        self.second_values.setVisible(bool(typed.second))
        may_step = run.settings.rule.takes_steps or {"solver", "model"} & {
            typed.first,
            typed.second,
        }
        for name in ("repeats", "epochs"):
            for each in (self._names[name], self.counts[name]):
                each.setVisible(bool(may_step) or (name == "repeats" and bool(typed.repeats)))
        count = typed.run_count(run)
        self.run_count.setText("" if count is None else counted(min(count, 10**9), "run"))
        restyle(self.run_count, "bad" if count and count > RUNS else "muted")
        word = "Stop" if studies.running else "Continue" if self._can_continue() else "Try"
        self.go.setText(word)
        set_accessible(self.go, word, _GO_TIPS[word])

    def start(self) -> None:
        session = self._session
        try:
            plan = self.typed.plan()
        except NnsimError as error:
            session.show_error(str(error))
            return
        session.studies.start(plan, self._look_afresh)

    def _look_afresh(self) -> None:
        self._offers_race = self._question == "race"
        self._session.set_view(
            study_cell=0, study_run=0, study_picture="", study_summary="", study_paths=True
        )

    def _offer_race(self) -> None:
        """The landscape is another tab, so the race has not been seen."""
        session, focus, wanted = self._session, focus_of(self._session), self._offers_race
        self._offers_race = False

        def watch() -> None:
            session.set_view(views=("landscape", "scores"), study_paths=True)
            session.studies.resume()
            session.show_message("Esc ends the race, and then shows the other views again.")

        if wanted and focus and not session.shows("landscape") and racers_on(session.run, focus):
            message = "The runs are trained, and can race on the landscape."
            session.action_offered.emit(message, "Watch the race", watch)

    @property
    def _title(self) -> str:
        return QUESTIONS[self._question].title

    def _typed_plan(self) -> StudyPlan | None:
        try:
            return self.typed.plan()
        except NnsimError:
            return None

    def _show_plan(self, plan: StudyPlan | None) -> None:
        """Of a study that was started, opened or brought back by Undo."""
        if plan and plan != self._typed_plan():
            self._question, self.typed = question_of(plan), TypedPlan.of(plan)
        self._is_usual = plan is None and self._is_usual

    def _can_continue(self) -> bool:
        study = self._session.studies.study
        if study is None or study.finished or study.plan != self._typed_plan():
            return False
        return study.mismatch(self._session.run) is None

    def _press(self) -> None:
        studies = self._session.studies
        for field in self._texts.values():
            field.clearFocus()  # which takes what has been typed
        if studies.running:
            studies.stop()
        else:
            self._session.queue.when_idle(
                lambda: studies.resume() if self._can_continue() else self.start()
            )

    def _ask(self, key: str) -> None:
        self._question, self._is_usual, self._suited = key, True, None
        self._session.redraws.notify()

    def _vary(self, place: str, name: str) -> None:
        values = usual_values(name, self._session.run) if name else ""
        typed = replace(self.typed, **{place: name, f"{place}_values": values})
        if not typed.first:
            moved_up = {"first": typed.second, "first_values": typed.second_values}
            typed = replace(typed, **moved_up, second="", second_values="")
        self._edit(typed)

    def _type(self, name: str, text: str) -> None:
        self._edit(replace(self.typed, **{name: text}))
        try:
            self.typed.plan()
        except NnsimError as error:
            self._session.show_error(str(error))

    def _edit(self, typed: TypedPlan) -> None:
        self.typed, self._is_usual = typed, False
        self._session.redraws.notify()
