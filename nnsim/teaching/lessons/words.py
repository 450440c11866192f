"""Which of a stage's words are on screen after each press."""

from dataclasses import dataclass, replace

from nnsim.teaching.lessons.schema import Lesson, Stage


@dataclass(frozen=True)
class Words:
    title: str
    text: str
    question: str
    answer: str = ""


def words_at(stage: Stage, done: int, running: bool = False) -> Words:
    """When `done` actions have played out, and perhaps the next one is `running`."""
    words = Words(stage.title, stage.text, stage.question)
    for number, action in enumerate(stage.actions[: done + running]):
        if action.text is not None:
            words = replace(words, text=action.text)
        if action.question is not None:
            words = replace(words, question=action.question, answer="")
        if action.say:
            # The last answer spoke of a picture that this action is changing.
            words = replace(words, answer=action.say if number < done else "")
    return words


def closing_words(lesson: Lesson, following: Lesson | None) -> Words:
    """What the last press of a lesson shows."""
    title = f"End of “{lesson.title}”"
    if following is None:
        return Words(title, "Everything stays live: try your own changes.", "")
    return Words(title, "", f"Press again for the next lesson: {following.title}")
