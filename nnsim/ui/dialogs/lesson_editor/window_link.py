"""What passes between the main window and a lesson's stages."""

from collections.abc import Callable

from msgspec.structs import replace

from nnsim._errors import NnsimError
from nnsim.data.points import Points
from nnsim.experiment.document import Document
from nnsim.experiment.work import Work
from nnsim.teaching.lessons import staging
from nnsim.teaching.lessons.authoring import recording
from nnsim.teaching.lessons.schema import Action, Show, Stage
from nnsim.teaching.lessons.view import View
from nnsim.ui.session.lesson_player import LessonPlayer
from nnsim.ui.session.lesson_views import captured_view, show_view, usual_view
from nnsim.ui.session.session import CARD_VIEWS, Session


def as_on_screen(session: Session, stage: Stage) -> Stage:
    """The stage with the window's runs and view. It keeps its words, presses and chosen views."""
    saved, view = staging.capture_work(session.document.work), captured_view(session)
    if not view.views and not view.enlarged:
        view = replace(view, views=stage.view.views)
        has_study = session.studies.study is not None
        if not view.views and has_study and session.shows("sweep") and session.summary_beside_runs:
            # Beside a lesson's words the tab has no room for both, so the summary gets a view.
            view = replace(view, views=["canvas", "sweep", "scores"])
    return replace(stage, saved=saved, view=view, options={}, points=None, rival=None, study=None)


def view_change(session: Session, stage: Stage, done: int) -> View | None:
    """From the view after so many presses to the window's."""
    before = _view_after(stage, done, session.run.points)
    return recording.view_change(before, captured_view(session, complete=True), CARD_VIEWS)


def record(session: Session, stage: Stage, then: Callable[[list[Action], str], None]) -> None:
    """Gives `then` the presses from the stage's end to the window, or why there can be none."""
    actions: list[Action] = []
    reason = ""

    def find(document: Document) -> Document:
        nonlocal actions, reason
        try:
            actions = recording.presses_between(_work_after(stage, None), document.work)
        except NnsimError as error:
            reason = str(error)
        return document

    def finish() -> None:
        found = actions
        if session.debugger and not reason:
            found = recording.with_debugger(found, stage.actions, session.debugger.index)
        if not reason and (view := view_change(session, stage, len(stage.actions))):
            *first, last = found or [Show()]
            found = [*first, replace(last, view=view)]
        then(found, reason)

    session.transport.pause()
    session.queue.submit(find, then=finish)


def go_to(session: Session, player: LessonPlayer, stage: Stage, done: int) -> None:
    """Sets the window as it is after so many presses, but with every control at hand."""

    def show() -> None:
        player.leave()
        session.reset_view()
        show_view(session, _view_after(stage, done, session.run.points))
        session.set_view(views=())

    session.transport.pause()
    session.queue.submit(
        lambda document: document.opened(_work_after(stage, done), None), then=show
    )


def _work_after(stage: Stage, done: int | None) -> Work:
    work = staging.load_stage(stage)
    for action in stage.actions[:done]:
        work = staging.apply_action(work, action)
    return work


def _view_after(stage: Stage, done: int, points: Points) -> View:
    later = (action.view for action in stage.actions[:done])
    return recording.combined(usual_view(points), stage.view, *later)
