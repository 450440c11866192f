"""Shows what a table was understood to hold. Nothing changes until the user accepts it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QPlainTextEdit, QProgressBar, QWidget

from nnsim.data.messages import on_lines
from nnsim.data.tables.preview import ImportOptions, Preview, Source
from nnsim.experiment.document import Document, FileState
from nnsim.teaching.numbers import counted
from nnsim.ui.dialogs.importing.controls import ImportControls
from nnsim.ui.dialogs.importing.grid import PreviewGrid
from nnsim.ui.dialogs.importing.loader import PreviewLoader
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import button, column, label, restyle, row, set_accessible, shortened
from nnsim.viewmodels.panels.import_messages import summary, with_control_names


class ImportDialog(QDialog):
    def __init__(
        self,
        session: Session,
        parent: QWidget,
        source: Source,
        on_import: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(parent)
        self._session, self._on_import = session, on_import
        self._name = shortened(source.name, 60) if isinstance(source, Path) else "pasted text"
        self._preview: Preview | None = None
        self._loader = PreviewLoader(session.queue, source, self)
        self.setWindowTitle(f"Import {self._name}")
        folder = source.parent if isinstance(source, Path) else session.dialog_folder()
        self.controls, self.grid = ImportControls(folder, isinstance(source, str)), PreviewGrid()
        self.status = set_accessible(label(size=14, bold=True), "What was understood")
        self.status.setWordWrap(True)
        self.notes = set_accessible(
            QPlainTextEdit(readOnly=True), "Notes", "What was passed over, assumed or left out."
        )
        self.notes.setFixedHeight(78)
        self.notes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tip = "List the rows that miss a value in a column that is used."
        self.only_left_out = set_accessible(QCheckBox(), "Show the rows left out", tip)
        self.progress = set_accessible(
            QProgressBar(textVisible=False), "Progress", "How much of the table has been read."
        )
        tip = "Use these points. Undo brings back the present ones."
        self.import_button = button("Import", tip, self._import, "primary")
        self.import_button.setDefault(True)
        cancel = button("Cancel", "Leave the experiment as it is.", self.reject)
        shown = column(self.status, self.progress, self.grid, self.notes, gap=8)
        buttons = row(self.only_left_out, None, cancel, self.import_button)
        shown.addLayout(buttons)
        layout = row(self.controls, shown, gap=16)
        layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(layout)
        self.resize(min(980, parent.width() - 40), min(560, parent.height() - 60))
        self.controls.changed.connect(self._load)
        self.only_left_out.toggled.connect(self._show_rows)
        self._loader.progressed.connect(self._show_progress)
        self._loader.loaded.connect(self._show_preview)
        self._loader.failed.connect(self.reject)

    def begin(self) -> None:
        """Starts reading. The dialog opens when there is a table or a progress bar to show."""
        self._session.transport.pause()
        for each in (self.notes, self.only_left_out):
            each.hide()
        self.controls.setEnabled(False)
        self._load(ImportOptions())

    def done(self, result: int) -> None:
        self._loader.cancel()
        self._preview = None
        super().done(result)
        self.deleteLater()

    def _load(self, options: ImportOptions) -> None:
        self.import_button.setEnabled(False)
        self._loader.load(options, self._preview)

    def _ensure_open(self) -> None:
        if not self.isVisible():
            self.open()

    def _show_progress(self, share: float) -> None:
        restyle(self.status, "")
        self.status.setText(f"Reading {self._name}…")
        self.progress.setValue(round(100 * share))
        self.progress.show()
        # The columns on offer may be about to change.
        self.controls.setEnabled(False)
        self._ensure_open()

    def _show_preview(self, preview: Preview) -> None:
        error = with_control_names(preview.error)
        fixable = preview.table or preview.ambiguous_option or len(preview.sheets) > 1
        if self._preview is None and not fixable:
            self._session.show_error(error)
            self.reject()
            return
        self._preview = preview
        self.progress.hide()
        self.controls.setEnabled(True)
        self.controls.show_preview(preview)
        restyle(self.status, "bad" if error else "")
        self.status.setText(summary(preview.points) if preview.points else error)
        self.notes.setPlainText("\n".join(map(with_control_names, preview.notes)))
        self.notes.setVisible(bool(preview.notes))
        left_out = len(preview.selection.left_out) if preview.selection else 0
        self.only_left_out.setText(f"Show the {counted(left_out, 'row')} left out")
        self.only_left_out.setVisible(left_out > 0)
        self._show_rows()
        self.import_button.setEnabled(preview.points is not None)
        if not self.isVisible() and preview.points:
            self.import_button.setFocus()
        self._ensure_open()

    def _show_rows(self) -> None:
        if preview := self._preview:
            self.grid.show_rows(preview, self.only_left_out.isChecked() and bool(preview.left_out))

    def _import(self) -> None:
        session, preview, on_import = self._session, self._preview, self._on_import
        assert preview and preview.points and preview.selection
        points, message = preview.points, f"Imported {summary(preview.points)}, from {self._name}."
        if lines := preview.selection.left_out:
            message += f" Left out: {counted(len(lines), 'row')}, {on_lines(lines)}."

        def imported() -> None:
            on_import()
            session.reset_view()
            session.show_message(message)

        def command(document: Document) -> Document:
            """A table starts new, unsaved work. The earlier work keeps its own file and copy."""
            return document.switched(document.work.with_points(points), FileState(), "Import")

        self.accept()
        session.queue.submit(command, then=imported)
