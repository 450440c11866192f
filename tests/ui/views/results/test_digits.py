import numpy as np
import pytest
from support import forward_by

from nnsim.experiment.io.options import prepare
from nnsim.experiment.io.report import predict
from nnsim.viewmodels.tabs import digits


def trained(steps, dataset="digits", **options):
    options |= {"dataset": dataset, "batch_size": 50, "learning_rate": 0.3}
    return forward_by(prepare(None, options, 0).work.run, steps)


@pytest.fixture(scope="module")
def nines():
    return trained(300, positive_class="9", hidden=[12], loss="cross-entropy")


def test_the_change_in_the_weights_is_far_less_speckled_than_the_weights(nines):
    def likeness_of_neighbors(images):
        return np.corrcoef(images[:, 1:].ravel(), images[:, :-1].ravel())[0, 1]

    assert digits.has_random_start(nines)
    now, change = (likeness_of_neighbors(digits.weight_images(nines, c)) for c in (False, True))
    assert change > 2 * abs(now)


def test_the_favorite_of_each_output_looks_most_like_its_own_digit():
    run = trained(200, model="neuron", init="zero")
    means = np.array([run.points.x[run.points.labels == n].mean(axis=0) for n in range(10)])
    distances = np.linalg.norm(digits.favorite_images(run)[:, None] - means, axis=2)
    assert distances.argmin(axis=1).tolist() == list(range(10))


def test_a_chosen_part_takes_the_room_and_says_what_it_shows(start, nines):
    hands = start(nines)
    hands.choose("View", "Digits")
    view = hands.view("digits")
    small = view.weights.boxes()[0].width()
    hands.push("Weights", within=view)
    assert hands.session.view.digit_parts == ("weights",)
    assert not view.pad.isVisible() and not view.misread.isVisible()
    assert view.weights.boxes()[0].width() > 2 * small and len(view.weights.boxes()) == 12
    assert view.weights_title.text().startswith("Change in the weights")
    hands.push("Pixels")
    assert view.pixels.pixels.tolist() == nines.points.x[0].tolist()


def test_before_training_the_mistakes_are_not_given_away(start):
    hands = start(trained(0, positive_class="9", model="neuron", init="zero"))
    hands.choose("View", "Digits")
    assert hands.view("digits").parts == ("pad", "outputs")


def test_an_autoencoder_shows_what_it_gives_back(start):
    run = trained(5, "digits-autoencoder", model="mlp", hidden=[8])
    hands = start(run)
    hands.session.set_view(tab="digits", selection=(3,))
    hands.settle()
    view = hands.view("digits")
    np.testing.assert_allclose(view.outputs.reconstruction, predict(run, run.points.x[3:4])[0][0])
    assert view.misread.count == len(run.points) and not view.grab().isNull()
