"""The model's and training's settings. Each control follows from the setting's declaration."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from nnsim import _limits as limits
from nnsim.data.points import Points
from nnsim.experiment.config.settings import SPECS
from nnsim.experiment.config.value_types import Choice, Flag
from nnsim.experiment.run import Run
from nnsim.ui.session import commands
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.theme import font, icon
from nnsim.ui.widgets.controls import as_widget, button, column, heading, label, row, set_accessible
from nnsim.ui.widgets.fields import ChoiceField, SliderField, TextField
from nnsim.viewmodels.panels.bases import BASES, Terms
from nnsim.viewmodels.panels.choices import options_for, term_chips, text_of

_NAME_WIDTH = 88


class SettingsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.fields: dict[str, QWidget] = {}
        self._rows: dict[str, QWidget] = {}
        self._updaters: list[Callable[[Run], object]] = []
        self._shown: object = None
        self.chips = [button("", "", partial(self._toggle_term, n), "chip") for n in range(5)]
        for chip in self.chips:
            chip.setCheckable(True)
            chip.setFont(font(13, digits=False))
        self.bases = QMenu("&Terms", self)
        for title, make in BASES.items():
            self.bases.addAction(title, partial(self._use_basis, make))
        self.bases.addAction("Type your own…", self._type_terms)
        plus = button("+", "Ready sets of terms φ(x), or your own such as sin(x1).", variant="chip")
        plus.setStyleSheet("::menu-indicator { image: none; width: 0 }")
        plus.setMenu(self.bases)
        plus.setFixedWidth(24)
        self._chip_row = as_widget(row(*self.chips, plus, gap=3))
        self.more = button(
            "More settings", "Penalties, schedule, dropout, scaling, seed and more.", variant="flat"
        )
        self.more.setCheckable(True)
        self.more.setStyleSheet("padding-left: 0")
        self.more.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # the arrow follows the text
        self.more.setIcon(icon("down"))
        self.more.toggled.connect(lambda on: self.more.setIcon(icon("up" if on else "down")))
        self.advanced = as_widget(column(*self._section("more"), gap=4))
        self.advanced.hide()
        self._headings = [heading("Model"), heading("Training")]
        self.more.toggled.connect(self.advanced.setVisible)
        self.setLayout(
            column(
                self._headings[0],
                self._chip_row,
                *self._section("model"),
                5,
                self._headings[1],
                *self._section("training"),
                row(self.more, None),
                self.advanced,
                gap=4,
            )
        )
        ViewUpdater(self, session, self._refresh, interval=1.0)
        for signal in (session.queue.refused, session.queue.noticed):
            signal.connect(self._revert)

    def _section(self, section: str) -> list[QWidget]:
        return [self._row(name) for name, spec in SPECS.items() if spec.section == section]

    def _row(self, name: str) -> QWidget:
        spec, session = SPECS[name], self._session

        def change_setting(value: object, drag: object = None) -> None:
            commands.change_settings(session, drag, **{name: None if value == "" else value})

        def value(run: Run) -> object:
            return getattr(run.settings, name)

        field: QWidget
        if isinstance(spec.kind, Flag):
            field = box = set_accessible(QCheckBox(spec.label), spec.label, spec.help)
            box.clicked.connect(change_setting)
            self._updaters.append(lambda run: box.setChecked(bool(value(run))))
        elif spec.stops:
            field = slider = SliderField(spec.label, spec.help, spec.stops)
            slider.value_requested.connect(change_setting)
            self._updaters.append(partial(self._show_number, name, slider))
        elif not spec.options:
            field = text = TextField(spec.label, spec.help)
            text.setPlaceholderText(spec.example)
            text.value_requested.connect(change_setting)
            self._updaters.append(lambda run: text.show_value(text_of(value(run))))
        else:
            editable = not isinstance(spec.kind, Choice)
            field = choice = ChoiceField(spec.label, spec.help, editable)
            choice.value_requested.connect(change_setting)
            self._updaters.append(
                lambda run: choice.show_value(text_of(value(run)) or "none", options_for(name, run))
            )
        self.fields[name] = self._rows[name] = field
        if isinstance(field, TextField | ChoiceField):
            caption = set_accessible(label(spec.label), spec.label, spec.help)
            caption.setFixedWidth(_NAME_WIDTH)
            self._rows[name] = as_widget(row(caption, field, gap=2))
        return self._rows[name]

    def _show_number(self, name: str, field: SliderField, run: Run) -> None:
        value = getattr(run.settings, name)
        if name == "degree":
            # Degree m − 1 passes through m points. With more inputs the terms multiply too fast.
            most = run.problem.training_count - 1 if run.points.x.shape[1] == 1 else 10
            field.slider.offer(range(min(max(most, value, 3), limits.DEGREE) + 1))
        field.show_value(value, text_of(value))

    def _toggle_term(self, index: int) -> None:
        run = self._session.run
        clicked, terms = term_chips(run)[index].text, [term.text for term in run.problem.terms]
        terms = [t for t in terms if t != clicked] if clicked in terms else [*terms, clicked]
        order = [term.text for term in term_chips(run)]
        terms.sort(key=lambda text: order.index(text) if text in order else len(order))
        self.chips[index].setChecked(not self.chips[index].isChecked())
        if not terms:
            self._session.show_error("The model needs at least one term.")
        elif terms == order[: run.points.x.shape[1]]:
            commands.change_settings(self._session, terms=None, degree=None)
        else:
            commands.change_settings(self._session, terms=terms, degree=None)

    def _use_basis(self, make: Callable[[Points], Terms]) -> None:
        commands.change_settings(
            self._session,
            None,
            **({"degree": None, "terms": None} | make(self._session.run.points)),
        )

    def _type_terms(self) -> None:
        self._session.set_view(enlarged="")
        self.more.setChecked(True)
        self.fields["terms"].setFocus()

    def _revert(self) -> None:
        """A change that was refused or stopped leaves its slider where the user put it."""
        self._shown = None
        self._refresh()

    def _refresh(self) -> None:
        run = self._session.run
        controls = self._session.view.controls
        if (run.problem, controls) == self._shown:
            return
        self._shown, settings = (run.problem, controls), run.settings
        chips = term_chips(run) if settings.model != "polynomial" else ()
        self._chip_row.setVisible(bool(chips) and (controls is None or "terms" in controls))
        for each in (*self._headings, self.more):
            each.setVisible(controls is None)
        self.advanced.setVisible(self.more.isChecked() or controls is not None)
        for chip, term in zip(self.chips, chips, strict=False):
            name = term.label.replace("x₁", "x") if run.points.x.shape[1] == 1 else term.label
            chip.setText(name.replace("(x)", " x"))
            set_accessible(chip, f"Term {name}", f"Feed the term φ = {name} to the model, or not.")
            chip.setChecked(term.text in [each.text for each in run.problem.terms])
        for name, line in self._rows.items():
            applies = SPECS[name].applies(settings) and SPECS[name].suits(run.points)
            if name == "degree":
                applies = not chips or settings.degree != 1 or controls is not None
            line.setVisible(applies and (controls is None or name in controls))
        for update in self._updaters:
            update(run)
