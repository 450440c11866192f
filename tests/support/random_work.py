"""Seeded random sequences of everything that can be done to a document."""

import contextlib
import random
from dataclasses import replace

from nnsim import NnsimError
from nnsim.data.generators import generate
from nnsim.data.points import Recipe
from nnsim.data.targets import one_against_rest
from nnsim.experiment import changes, playback
from nnsim.experiment.config.settings import MODELS
from nnsim.experiment.document import Document
from nnsim.experiment.edits import SetWeight
from nnsim.experiment.playback import Goal
from nnsim.experiment.work import Work

DATA = ("circle", "four-classes", "xor-gate", "line", "plane")
SETTINGS = {
    "learning_rate": [0.01, 0.3, 50, 1e12],
    "batch_size": [1, 3, 7, "all"],
    "optimizer": ["sgd", "momentum", "adam"],
    "order": ["shuffle", "in-order", "random"],
    "loss": ["squared", "half-squared", "cross-entropy"],
    "l2": [0, 0.01],
    "l1": [0, 0.01],
    "steepness": [1, 5],
}
RESTARTING_SETTINGS = {
    "solver": ["exact", "gradient", "gradient"],
    "hidden": [[2], [3, 2]],
    "activation": ["relu", "sigmoid"],
    "degree": [0, 2],
    "terms": ["x1, sqrt(x1 + 6)"],
    "scale": ["none", "standard"],
    "no_bias": [True, False],
    "init": ["zero", "random"],
}


class RandomUser:
    """Each `do_` method is one kind of action. One that nnsim refuses changes nothing."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        model = self.chance.choice(["mlp", "mlp", "perceptron", "neuron"])
        points = generate(Recipe("circle", self.chance.randint(5, 16), 0.1, seed))
        self.document = Document.of(Work(changes.new_run(points, model=model)))
        self.log = []
        # Restarts are rare, so that logs grow long and rewinds cross edits.
        often = {"train": 12, "rewind": 8, "erase": 4, "setting": 6, "swap": 2, "compare": 0.5}
        rarely = ["model", "data", "task", "restart", "regenerate", "classes", "other_setting"]
        names = [name[3:] for name in dir(self) if name.startswith("do_")]
        self._odds = dict.fromkeys(names, 2) | often | dict.fromkeys(rarely, 0.3)
        if seed % 3:
            self.do_compare()

    @property
    def work(self):
        return self.document.work

    def act(self):
        (name,) = self.chance.choices(list(self._odds), list(self._odds.values()))
        self.log.append(name)
        with contextlib.suppress(NnsimError):
            getattr(self, f"do_{name}")()

    def _edit(self, change, *arguments, **options):
        self.document = self.document.edited("", lambda run: change(run, *arguments, **options))

    def _change(self, change):
        self.document = self.document.changed("", change)

    def _some_ids(self, most=3):
        ids = self.work.run.points.ids.tolist()
        return sorted(self.chance.sample(ids, min(len(ids), self.chance.randint(1, most))))

    def _rows(self, count):
        points, chance = self.work.run.points, self.chance
        x = [[round(chance.uniform(-5, 5), 1) for _ in points.columns.inputs] for _ in range(count)]
        return x, [[chance.randint(0, 1)] for _ in range(count)]

    def _set_one_of(self, settings):
        name = self.chance.choice(list(settings))
        self._edit(changes.change_settings, **{name: self.chance.choice(settings[name])})

    def do_train(self):
        goal = Goal(self.work.leader.state.step + self.chance.choice([1, 2, 5, 11, 70]))
        self.document = self.document.at(self.work.advanced(goal, record_steps=goal.step % 2))

    def do_rewind(self):
        leader = self.work.leader
        step = self.chance.choice([leader.state.step - 1, self.chance.randint(0, leader.end.step)])
        self.document = self.document.at(self.work.moved(lambda run: playback.seek(run, step)))

    def do_rewind_as_a_remedy(self):
        self._edit(playback.seek, self.chance.randint(0, self.work.run.end.step))

    def do_add(self):
        self._edit(changes.add_points, *self._rows(self.chance.randint(1, 3)))

    def do_move(self):
        ids = self._some_ids()
        self._edit(changes.move_points, ids, *self._rows(len(ids)))

    def do_relabel(self):
        self._edit(changes.set_targets, self._some_ids(), self.chance.randint(0, 1))

    def do_erase(self):
        self._edit(changes.remove_points, self._some_ids(self.chance.choice([1, 1, 3, 20])))

    def do_hold_out(self):
        self._edit(changes.hold_out_points, self._some_ids(), self.chance.random() < 0.6)

    def do_hold_out_share(self):
        self._edit(changes.hold_out_share, self.chance.choice([0, 0.2, 0.5]))

    def do_weight(self):
        self._edit(changes.edit, SetWeight(0, 0, 0, self.chance.choice([0.5, -2.0, 1e150])))

    def do_weights(self):
        self._edit(changes.set_weights, self.work.run.state.weights.round(1))

    def do_train_on(self):
        for point in self._some_ids(1):
            self._edit(changes.train_on, point)

    def do_setting(self):
        self._set_one_of(SETTINGS)

    def do_other_setting(self):
        self._set_one_of(RESTARTING_SETTINGS)

    def do_model(self):
        self._change(lambda work: work.with_model(self.chance.choice(MODELS)))

    def do_data(self):
        points = generate(Recipe(self.chance.choice(DATA), 12, 0.1))
        self._change(lambda work: work.with_points(points))

    def do_task(self):
        task = "regression" if self.work.run.points.columns.classes else "classification"
        self._change(lambda work: work.with_task(task))

    def do_restart(self):
        self._edit(
            self.chance.choice([changes.restart, changes.draw_new_weights, changes.clear_points])
        )

    def do_regenerate(self):
        if recipe := self.work.run.points.recipe:
            self._edit(changes.regenerate, replace(recipe, count=self.chance.randint(2, 12)))

    def do_classes(self):
        points = self.work.run.end_problem.points
        if len(points.columns.classes) < 3:
            self._edit(changes.add_class)
        elif self.chance.random() < 0.5:
            self._edit(changes.remove_class, 1)
        else:
            merged = one_against_rest(points, points.columns.classes[0])
            self._change(lambda work: work.with_points(merged))

    def do_compare(self):
        self._change(Work.with_comparison_toggled)

    def do_swap(self):
        self._change(Work.swapped)

    def do_undo(self):
        self.document = self.chance.choice([Document.undone, Document.redone])(self.document)
