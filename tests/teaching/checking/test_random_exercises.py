"""A thousand seeded exercises, worked by a pencil student who shares no code with the checker.

Run it with -s to see how often a planted mistake is named.
"""

import random
import re
from collections import Counter
from functools import lru_cache
from operator import sub

import pytest
from support.pencil_student import SLOPE_MISTAKES, Student
from support.random_exercises import attempt, question_of, random_update

from nnsim.teaching.checking.feedback import feedback
from nnsim.teaching.checking.mistakes import MISTAKES
from nnsim.teaching.checking.verdict import judge

EXERCISES = 1000
HABITS = ("nothing", "results", "everything", "guard", "coin")
KEYS = ("s", "x", "error", "delta", "gradient", "weights_after")


@pytest.fixture(scope="module")
def exercises():
    return [(update := random_update(seed), question_of(update)) for seed in range(EXERCISES)]


def worked(question, *arguments, **more):
    """None where the student's calculator shows an error, as for ln 0."""
    try:
        return Student(*arguments, **more).work(question)
    except (ArithmeticError, ValueError):
        return None


@lru_cache(maxsize=32)
def exact(question, mistakes):
    typed = worked(question, 12, "nothing", mistakes)
    return [float(each) for each in re.findall(r"-?\d+\.\d+", str(typed))]


def gap(question, mistakes, others=()):
    """The most by which exact work with the mistakes differs from that with the others."""
    one, other = (exact(question, tuple(each)) for each in (mistakes, others))
    return max(map(abs, map(sub, one, other)), default=0.0)


def with_blanks(typed, draw):
    def thinned(value):
        if isinstance(value, list):
            return [thinned(each) for each in value]
        return value if draw.random() < 0.5 else None

    kept = draw.sample(sorted(typed), draw.randint(1, len(typed)))
    return {key: thinned(typed[key]) if key != kept[0] else typed[key] for key in kept}


def test_no_right_answer_is_failed(exercises):
    failed, checked = [], 0
    for seed, (update, question) in enumerate(exercises):
        draw = random.Random(seed)
        if typed := worked(question, draw.choice([2, 3, 4, 6]), HABITS[seed % 5], coin=draw):
            checked += 1
            if attempt(update, with_blanks(typed, draw) if seed % 2 else typed).wrong_places():
                failed.append(seed)
    assert failed == []
    assert checked > 0.99 * EXERCISES


def test_a_planted_mistake_is_named_and_no_wrong_name_is_given(exercises):
    counts, planted = Counter(), Counter()
    for seed, (update, question) in enumerate(exercises):
        draw = random.Random(seed)
        decimals = draw.choice([2, 3, 3, 4])
        # The rarest so far that changes anything. At first the checker has no say in what applies.
        names = [name for name, mistake in MISTAKES.items() if seed < 100 or mistake.ways(update)]
        names.sort(key=lambda name: (planted[name], draw.random()))
        name = next((name for name in names if gap(question, [name]) > 1e-9), None)
        typed = name and worked(question, decimals, HABITS[seed % 5], [name], coin=draw)
        if not typed:
            continue
        planted[name] += 1
        verdict = judge(attempt(update, typed))
        if verdict.first_wrong is None:
            assert gap(question, [name]) < 10 * 10**-decimals, seed  # it is lost in the rounding
            counts["passed as rounding"] += 1
            continue
        assert name in verdict.mistakes, seed
        assert seed > 100 or f"[{name}]" in feedback(verdict)
        for other in set(verdict.mistakes) - {name}:
            assert gap(question, [name], [other]) < 10 * 10**-decimals or has_ways(other), seed
        counts["named alone" if verdict.mistakes == [name] else "named with another"] += 1
    print(f"\nOf {planted.total()} planted mistakes: {dict(counts)}")
    assert min(planted[name] for name in MISTAKES) >= 20
    assert counts["named alone"] > 0.85 * planted.total()


def has_ways(name):
    """Whether the checker knows ways of making it that the student does not."""
    return name in (*SLOPE_MISTAKES, "factor-two")


def test_a_slip_of_the_pen_is_found_where_it_is_and_gets_no_name(exercises):
    for seed, (update, question) in enumerate(exercises[:100]):
        draw = random.Random(seed)
        key = draw.choice([key for key in KEYS if key != "error" or not question.perceptron])
        layer = len(update.s) - 1 if key == "error" else draw.randrange(len(update.s))
        slip = key, layer, draw.choice([-1, 1]) * draw.uniform(0.02, 0.3)
        if typed := worked(question, 4, HABITS[seed % 5], coin=draw, slip=slip):
            verdict = judge(attempt(update, typed))
            assert verdict.first_wrong[:2] == (key, layer), seed
            assert not any(verdict.first_wrong.position), seed
            assert verdict.mistakes == [], seed
            assert verdict.attempt.wrong_places() == [verdict.first_wrong], seed  # the rest follows


def test_two_mistakes_together_are_both_named(exercises):
    counts = Counter()
    for seed, (update, question) in enumerate(exercises[:50]):
        draw = random.Random(seed)
        names = [name for name in MISTAKES if gap(question, [name]) > 0.01]
        pair = draw.sample(names, 2) if len(names) > 1 else []
        if not pair or min(gap(question, pair, [name]) for name in pair) < 0.01:
            continue
        if typed := worked(question, 4, HABITS[seed % 5], pair, coin=draw):
            named = judge(attempt(update, typed)).mistakes
            counts["both" if set(pair) <= set(named) else "other" if named else "none"] += 1
            assert not named or set(pair) <= set(named), seed
    print(f"\nOf {counts.total()} planted pairs: {dict(counts)}")
    assert counts["both"] > 0.9 * counts.total() > 30
