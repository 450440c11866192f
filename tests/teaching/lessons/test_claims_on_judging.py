"""The lessons on judging a model say what their studies show, and other samples show it too."""

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from support.lesson_claims import Played, h, loss, play

from nnsim.experiment.training.scores import score_of_test
from nnsim.teaching.lessons.library import named
from nnsim.teaching.lessons.staging import load_stage
from nnsim.teaching.numbers import fixed_width, percent, significant

X = np.linspace(-4.5, 4, 200)
WAVE = 3 * np.sin(0.8 * X)


def held_out(run):
    return run.scores.held_out


def on_test(run):
    return score_of_test(run.problem, run.state.weights)


def sizes(run):
    """Of the training, held-out and test points."""
    points = run.points
    return len(points) - points.held_out.sum(), points.held_out.sum(), points.test_count


def column(study, score):
    return np.array([getattr(cell, score) for cell in study.cells])


def off_the_wave(run):
    return np.mean((h(run, X) - WAVE) ** 2)


def rises(values):
    return bool((np.diff(values) > 0).all())


def on_other_samples(name, number, seeds, **plan):
    """The stage with its last study finished, for each seed."""
    stage = named(name).stages[number - 1]
    own = [stage.study, *(action.plan for action in stage.actions if hasattr(action, "plan"))][-1]
    return [
        load_stage(replace(stage, options=stage.options | {"seed": seed}, study=own | plan))
        for seed in seeds
    ]


def winner(work):
    return work.study.run_alone(work.study.best)


class TestWhyATestSet:
    def test_a_guesser_gets_half_of_the_coin_tosses_right(self):
        stage = play("test-set", 1)
        run = stage.runs[0]
        assert sizes(run)[1:] == (20, 200) and run.state.step == 0
        assert [work.revealed for work in stage.works] == [False, True]
        right, lucky = percent(on_test(run).accuracy), percent(held_out(run).accuracy)
        stage.says("200 more points", f"About half: {right}", f"The {lucky} on the 20 held-out")

    @pytest.mark.parametrize(
        ("number", "count", "words"),
        [
            (2, 20, ["Seed {seed} gets {chosen}", "winner, seed {seed}", "{test}. We picked"]),
            (3, 250, ["250 points are held out", "only {chosen}", "the test says {test}"]),
        ],
    )
    def test_the_best_of_24_loses_its_lead_on_the_test_set(self, number, count, words):
        stage = play("test-set", number)
        study, run = stage.works[-1].study, stage.runs[-1]
        scores = column(study, "validation_accuracy")
        assert len(scores) == 24 and sizes(run)[1] == count and run.state.step == 0
        assert np.flatnonzero(scores == scores.max()).tolist() == [study.best] == [study.loaded]
        assert [work.revealed for work in stage.works] == [False, False, False, True]
        chosen, test = percent(held_out(run).accuracy), percent(on_test(run).accuracy)
        stage.says(*(w.format(seed=run.settings.seed, chosen=chosen, test=test) for w in words))

    def test_flattery_shrinks_with_held_out_points_and_swells_with_candidates(self):
        few, many = (
            np.array([column(work.study, "validation_accuracy") for work in works])
            for works in (on_other_samples("test-set", n, range(4)) for n in (2, 3))
        )
        assert few.max(axis=1).min() >= 0.65 and 0.52 < many.max(axis=1).mean() < 0.58
        assert few.reshape(-1, 3).max(axis=1).mean() < few.max(axis=1).mean() - 0.05

    def test_the_chosen_degree_does_worse_on_the_test_set(self):
        stage = play("test-set", 4)
        chosen, other, study = stage.runs[0], stage.runs[-1], stage.works[0].study
        assert sizes(chosen)[1:] == (6, 120) and len(study.cells) == 10
        assert study.cells[study.best].settings == {"degree": chosen.settings.degree}
        assert held_out(chosen).loss < on_test(other).loss < on_test(chosen).loss
        stage.says(
            f"degree 3, with {significant(held_out(chosen).loss)}",
            f"most samples: {significant(on_test(chosen).loss)}",
            f"Degree {other.settings.degree} gets {significant(on_test(other).loss)}",
        )

    def test_so_it_does_for_most_samples(self):
        runs = [winner(work) for work in on_other_samples("test-set", 4, range(20))]
        assert np.median([on_test(run).loss / held_out(run).loss for run in runs]) > 1.4


class TestCrossValidation:
    def test_three_splits_give_three_verdicts(self):
        stage = play("cross-validation", 1)
        three, seven = ([held_out(run).loss for run in runs] for runs in (stage.runs, stage.rivals))
        for run, rival in zip(stage.runs, stage.rivals, strict=True):
            assert (run.points.x == stage.runs[0].points.x).all() and sizes(run) == (16, 4, 0)
            assert (run.points.held_out == rival.points.held_out).all()
        assert seven[0] < three[0] and three[1] < seven[1]
        assert three[2] == pytest.approx(seven[2], rel=0.01)
        stage.says(
            f"beats degree 3 by {significant(seven[0])} to {significant(three[0])}",
            f"degree 3 wins, by {significant(three[1])} to {significant(seven[1])}",
        )

    def test_the_folds_of_other_samples_differ_widely_too(self):
        for work in on_other_samples("cross-validation", 2, range(6)):
            losses = work.study.cells[0].values("validation_loss")
            assert losses.max() > 2 * losses.min()

    def test_each_point_is_held_out_in_one_of_five_folds(self):
        stage = play("cross-validation", 2)
        study = stage.works[-1].study
        hollow = np.array([study.points_of(n).held_out for n in range(len(study.runs))])
        assert hollow.sum(axis=0).tolist() == [1] * 20 and hollow.sum(axis=1).tolist() == [4] * 5
        first = play("cross-validation", 1).runs[0].points
        assert stage.runs[0].points.y == pytest.approx(first.y, abs=0.005)
        stage.says(f"Their mean, {fixed_width(study.cells[0].validation_loss)}")

    def test_leaving_one_out_agrees_with_scikit_learn_and_the_last_point_is_hardest(self):
        stage = play("cross-validation", 3)
        points, cell = stage.runs[0].points, stage.works[-1].study.cells[0]
        terms, scoring = points.x ** np.arange(1, 6), "neg_mean_squared_error"
        misses = -cross_val_score(
            LinearRegression(), terms, points.y, cv=LeaveOneOut(), scoring=scoring
        )
        assert rises(points.x[:, 0]) and cell.values("validation_loss") == pytest.approx(misses)
        assert (np.argsort(-misses)[:2] + 1).tolist() == [20, 7]
        assert np.flatnonzero(stage.runs[-1].points.held_out).tolist() == [19]
        stage.says("in fold 20", "in fold 7", f"The mean, {fixed_width(misses.mean())}")

    def test_the_folds_choose_degree_5_which_is_then_fitted_to_all_points(self):
        stage = play("cross-validation", 4)
        study, run = stage.works[-1].study, stage.runs[-1]
        losses = column(study, "validation_loss")
        assert (np.argsort(losses)[:2] + 1).tolist() == [5, 3]
        assert losses[2] - losses[4] < study.cells[4].validation_loss_sd / 5
        assert run.settings.degree == 5 and sizes(run) == (20, 0, 0)
        stage.says(f"Degree 5, with {fixed_width(losses[4])}")

    def test_other_samples_choose_a_middling_degree_too(self):
        works = on_other_samples("cross-validation", 4, range(6))
        assert all(3 <= work.study.best + 1 <= 6 for work in works)


class TestBiasAndVariance:
    def test_degree_9_moves_more_and_the_line_misses_in_the_same_places(self):
        stage = play("bias-variance", 1)
        lines, curves = (np.array([h(r, X) for r in runs]) for runs in (stage.runs, stage.rivals))
        moved = [np.mean(np.diff(fits, axis=0) ** 2, axis=1) for fits in (lines, curves)]
        assert (moved[1] > 2 * moved[0]).all() and np.corrcoef(lines - WAVE).min() > 0.9
        assert {len(run.points) for run in stage.runs} == {20}

    def test_the_line_has_the_bias_and_degree_9_the_variance(self):
        line, curve = play("bias-variance", 2).works[0].study.cells
        assert len(line.runs) == 100 and curve.settings == {"degree": 9}
        assert line.bias2 > 100 * curve.bias2 and curve.variance > 10 * line.variance

    def test_bias_falls_and_variance_grows_and_the_sum_is_least_at_degree_5(self):
        stage = play("bias-variance", 3)
        for work in (stage.works[-1], *on_other_samples("bias-variance", 3, [100, 200])):
            bias2, variance = column(work.study, "bias2"), column(work.study, "variance")
            assert set(column(work.study, "noise")) == {1} and rises(variance)
            assert rises(-bias2[[0, 1, 3, 5]]) and bias2[5:].max() < 0.05
            assert np.argmin(bias2 + variance) == 5
        stage.says("least at degree 5")

    def test_two_points_give_the_figures_of_learning_from_data(self):
        stage = play("bias-variance", 4)
        constant, line = stage.works[-1].study.cells
        found = [constant.bias2, constant.variance, line.bias2, line.variance]
        assert found == pytest.approx([0.5, 0.25, 0.21, 1.69], rel=0.07)
        assert len(line.runs) == 1000 and len(stage.runs[0].points) == 2 and line.noise == 0
        stage.says(*map(fixed_width, found), "0.50 and 0.25", "0.21 and 1.69", "Abu-Mostafa")

    def test_with_five_points_the_line_wins_by_its_smaller_variance(self):
        stage = play("bias-variance", 5)
        constant, line = stage.works[-1].study.cells
        assert line.bias2 + line.variance < 0.75 * (constant.bias2 + constant.variance)
        assert line.bias2 == pytest.approx(0.21, abs=0.015) and len(stage.runs[0].points) == 5
        stage.says(f"at {fixed_width(line.bias2)}", f"shrunk to {fixed_width(line.variance)}")


class TestMoreData:
    def test_the_losses_of_a_line_meet_above_4(self):
        stage = play("more-data", 1)
        study = stage.works[-1].study
        many = study.cells[-1]
        assert sizes(stage.runs[0]) == (15, 15, 0) and many.settings == {"points": 400}
        assert 4 < many.loss < many.validation_loss < 1.05 * many.loss and len(many.runs) == 40
        assert many.validation_loss > 0.8 * study.cells[0].validation_loss
        stage.says("400 points", "40 samples", "above 4")

    def test_more_points_close_the_gap_of_degree_5_from_both_sides(self):
        stage = play("more-data", 2)
        run, study = stage.runs[0], stage.works[-1].study
        assert round(held_out(run).loss / loss(run)) == 4
        few, many = study.cells[0], study.cells[-1]
        assert rises(-column(study, "validation_loss")) and many.loss > 1.5 * few.loss
        assert few.validation_loss > 4 * few.loss and many.validation_loss < 1.1 * many.loss
        assert few.variance > 20 * many.variance

    def test_degree_3_wins_with_30_points_and_degree_5_with_400(self):
        ends = {"degree": [3, 5], "points": [30, 400]}
        others = on_other_samples("more-data", 3, [100, 200, 300], vary=ends)
        for work in (play("more-data", 3).works[-1], *others):
            three, five = column(work.study, "validation_loss").reshape(2, -1)
            assert three[0] < five[0] and five[-1] < 0.8 * three[-1]

    def test_degree_5_helps_and_degree_12_is_left_with_the_noise(self):
        stage = play("more-data", 4)
        three, five, _, twelve = stage.runs[:4]
        assert held_out(three).loss < 1.15 * loss(three) and len(three.points) == 400
        assert loss(five) < loss(three) and off_the_wave(five) < 0.05 * held_out(five).loss
        assert held_out(five).loss < held_out(twelve).loss < held_out(three).loss
        stage.says(
            f"is {significant(loss(three))}, and its held-out loss {held_out(three).loss:.3}"
        )
        for run in (three, five):
            stage.says(f"of {significant(loss(run))}, and {significant(held_out(run).loss)} held")

    def test_so_it_is_with_other_samples(self):
        stage = named("more-data").stages[3]
        for seed in range(1, 5):
            runs = Played(replace(stage, options=stage.options | {"seed": seed})).runs
            three, five, _, twelve = (held_out(run).loss for run in runs[:4])
            assert five < 0.85 * three and twelve > 0.98 * five


class TestChoosingLambda:
    def test_a_huge_price_flattens_the_curve_and_a_small_one_follows_the_truth(self):
        free, flat, tamed = play("choosing-lambda", 1).runs
        assert h(flat, X) == pytest.approx(flat.points.y.mean(), abs=0.02)
        assert off_the_wave(tamed) < min(0.5, off_the_wave(free)) and tamed.settings.l2 == 0.001
        assert sizes(free) == (30, 0, 120)

    def test_the_price_trades_variance_for_bias(self):
        others = on_other_samples("choosing-lambda", 2, [100])
        for work in (play("choosing-lambda", 2).works[-1], *others):
            bias2, variance = column(work.study, "bias2"), column(work.study, "variance")
            assert rises(-variance) and rises(bias2[1:]) and len(work.study.cells[0].runs) == 50
            assert variance[2] < variance[0] / 3 and bias2[2] < 0.1 and bias2[-1] > 2

    def test_the_training_loss_rises_and_the_held_out_loss_is_a_valley(self):
        stage = play("choosing-lambda", 3)
        study = stage.works[-1].study
        losses, best = column(study, "validation_loss"), study.best
        assert rises(column(study, "loss")) and rises(-losses[: best + 1]) and rises(losses[best:])
        assert losses[0] > 100 * study.cells[0].loss and study.cells[-1].loss > 4
        stage.says(f"lowest at {study.cells[best].settings['l2']}")

    def test_other_samples_have_their_lowest_point_between_the_ends_too(self):
        for work in on_other_samples("choosing-lambda", 3, range(6)):
            assert 0.001 <= work.study.cells[work.study.best].settings["l2"] <= 0.1

    def test_the_grid_is_bad_at_three_edges_and_the_simplest_of_the_best_is_tested(self):
        stage = play("choosing-lambda", 4)
        study, run = stage.works[-1].study, stage.runs[-1]
        losses = column(study, "validation_loss")
        by_degree = losses.reshape(6, 6)
        assert min(by_degree[0].min(), by_degree[:, -1].min(), by_degree[-1, 0]) > 4.9
        best = np.argsort(losses)[:3]
        simplest = min(best, key=lambda n: study.cells[n].settings["degree"])
        assert study.cells[simplest].settings == {"degree": 5, "l2": run.settings.l2}
        assert stage.stage.actions[2].view.study_cell == simplest + 1 and run.settings.degree == 5
        assert [work.revealed for work in stage.works] == [False] * 4 + [True]
        first, second, third = map(fixed_width, losses[best])
        stage.says(
            f"{len(study.runs)} fits",
            f"has {first}, but {second} and {third}",
            f"report {significant(on_test(run).loss)}, not the {fixed_width(losses[simplest])}",
        )
