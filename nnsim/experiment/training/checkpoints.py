"""A bounded cache of states along a run, from which any step is a short replay."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nnsim.experiment.training.state import State

MAX_STATES = 256
_MAX_NUMBERS = 8_000_000
_MAX_EXTRA_STATES = 64
_MAX_NUMBERS_WITH_EXTRAS = 12_000_000


@dataclass(frozen=True, eq=False)
class Checkpoints:
    states: tuple[State, ...]
    """One at each multiple of `spacing`. Each holds the effect of the edits at its own step."""
    spacing: int = 64
    extras: tuple[State, ...] = ()
    """States that replays passed, by ascending step. They are densest where the user last was.

    They keep stepping back quick in a large network, whose evenly spaced states lie far apart.
    """

    def at_or_before(self, step: int) -> State:
        candidates = (*_until(self.states, step)[-1:], *_until(self.extras, step)[-1:])
        return max(candidates, key=lambda state: state.step)

    def after(self, step: int) -> State | None:
        """The next of the evenly spaced states."""
        index = len(_until(self.states, step))
        return self.states[index] if index < len(self.states) else None

    def next_due(self, step: int) -> int:
        return (step // self.spacing + 1) * self.spacing

    def ending_with(self, state: State) -> "Checkpoints":
        """Forgets this step and later ones, then keeps the state if one is due here."""
        earlier, extras = (_until(each, state.step - 1) for each in (self.states, self.extras))
        due = state.step % self.spacing == 0
        kept = Checkpoints((*earlier, state) if due else earlier, self.spacing)
        return kept.within(_MAX_NUMBERS).with_extras(extras, state.step)

    def within(self, numbers: int) -> "Checkpoints":
        """Spaced out until the states hold at most that many numbers, or only the first is left."""
        most = max(1, min(MAX_STATES, numbers // max(1, self.states[-1].size)))
        states, spacing = self.states, self.spacing
        while len(states) > most:
            spacing *= 2
            states = tuple(state for state in states if state.step % spacing == 0)
        return Checkpoints(states, spacing)

    def with_extras(self, new: Sequence[State], focus: int) -> "Checkpoints":
        """Adds states. To make room, it drops those least useful for seeks near step `focus`."""
        by_step = {state.step: state for state in (*self.extras, *new)}
        steps = sorted(step for step in by_step if step % self.spacing)
        room = _MAX_NUMBERS_WITH_EXTRAS // max(1, self.states[-1].size) - len(self.states)

        def usefulness(index: int) -> float:
            """The gap that dropping this state would leave. Gaps far from the focus count less."""
            step = steps[index]
            before = max(steps[index - 1] if index else 0, step - step % self.spacing)
            after = min([*steps[index + 1 : index + 2], self.next_due(step)])
            return (after - before) / (1 + abs(step - focus))

        while len(steps) > max(0, min(_MAX_EXTRA_STATES, room)):
            del steps[min(range(len(steps)), key=usefulness)]
        return replace(self, extras=tuple(by_step[step] for step in steps))


def _until(states: tuple[State, ...], step: int) -> tuple[State, ...]:
    return states[: bisect_right(states, step, key=lambda state: state.step)]
