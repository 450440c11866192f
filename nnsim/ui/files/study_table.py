"""Exporting a study's table, which is the one that `nnsim study --export` writes."""

from nnsim.experiment.io.export import write_export
from nnsim.experiment.io.studies.report import runs_csv
from nnsim.ui.files.file_actions import FileActions
from nnsim.ui.session.session import Session


def export_study(session: Session, files: FileActions) -> None:
    path, study = session.document.path, session.studies.study
    if study is None or not study.finished_runs:
        session.show_message("No run of a study is finished yet.")
        return
    suggested = files.folder() / f"{path.stem + '-' if path else ''}study.csv"
    if target := files.choose_target("Export the study", suggested, "CSV (*.csv)"):
        session.queue.run_task(
            lambda: write_export(target, runs_csv(study)),
            lambda: session.show_message(f"Exported {target.name}."),
        )
