import dataclasses
import json
import pickle

import numpy as np
import pytest

from cfcore import DTW, Distance, InputError, Proximity, Robustness, Sparsity, Use, component, named, resolve, to_config
from cfcore.registry import installed_plugins


class Plain(Distance):
    def __init__(self, cost, power=2):
        if cost < 0:
            raise ValueError("cost is negative")
        self.cost = 10 * cost

    def between(self, a, b):
        return self.cost * float(np.sum(b - a > 0))


@component
class Wrapper(Distance):
    inner: Use[Distance] = named("dtw")

    def between(self, a, b):
        return self.inner.between(a, b)


PLAIN = f"{__name__}:Plain"


def test_an_instance_a_class_a_name_and_a_mapping_are_alike():
    specs = [DTW(), DTW, "dtw", {"use": "dtw"}, {"use": "dtw", "window": None}]
    assert {Wrapper(spec) for spec in specs} == {Wrapper()}


def test_parameters_are_positional_frozen_and_take_numpy_numbers():
    metric = Robustness(np.int64(3), "euclidean")
    assert (metric.k, type(metric.k)) == (3, int)
    with pytest.raises(dataclasses.FrozenInstanceError):
        metric.k = 0


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Robustness(0), "Robustness.k: .*greater than or equal to 1, but got 0"),
        (lambda: Robustness(True), "Robustness.k: expected a number"),
        (lambda: Robustness(1, "dtw", 3), "too many arguments"),
        (lambda: Sparsity(atoll=1), "Sparsity.atoll: no such parameter. Did you mean 'atol'. Choices: atol, key, rtol"),
        (lambda: Sparsity(atol=np.nan), "Sparsity.atol"),
        (lambda: Proximity(p=np.nan), "Proximity.p"),
        (
            lambda: Wrapper("DTW"),
            "Wrapper.inner: There is no distance named 'DTW'. Did you mean 'dtw'. Choices: dtw, e",
        ),
        (lambda: Wrapper({"use": "dtw", "windw": 1}), "Wrapper.inner: DTW.windw: .*Did you mean 'window'"),
        (lambda: Wrapper({"window": 1}), "'use' must give the name of the distance"),
        (lambda: Wrapper(Sparsity()), "instance of cfcore.Distance, but got Sparsity"),
        (lambda: Wrapper("json:JSONDecoder"), "not a subclass of cfcore.Distance"),
        (lambda: Wrapper(PLAIN), "Plain.cost: this is required"),
        (lambda: Wrapper({"use": PLAIN, "cost": 1, "pwer": 1}), "Plain.pwer: .*Did you mean 'power'"),
        (lambda: Wrapper({"use": PLAIN, "cost": -1}), "Plain refused its parameters: cost is negative"),
    ],
)
def test_a_bad_parameter_is_named_with_its_owner(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_an_ordinary_init_is_recorded_as_it_was_called():
    assert to_config(pickle.loads(pickle.dumps(Plain(3)))) == {"use": PLAIN, "cost": 3, "power": 2}


def test_a_distance_is_not_taken_for_symmetric_unless_it_says_so():
    assert Plain(1).pairwise(np.array([[[0.0]], [[1.0]]])).tolist() == [[0, 10], [0, 0]]


@pytest.mark.parametrize(
    ("contract", "name"),
    [(entry.kind.contract, entry.name) for entry in installed_plugins().built_ins() if entry.kind.contract],
)
def test_every_built_in_equals_its_pickle_and_its_record(contract, name):
    built = resolve(
        contract,
        {
            "use": name,
            **installed_plugins().find(installed_plugins().kind_of(contract).name, name).load().example_parameters[-1],
        },
    )
    config = json.loads(json.dumps(to_config(built), allow_nan=False))
    for copy in (resolve(contract, config), pickle.loads(pickle.dumps(built))):
        assert copy == built if dataclasses.is_dataclass(built) else type(copy) is type(built)
