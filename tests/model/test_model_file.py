import copy
import json
import pickle
import random

import numpy as np
import pytest

import whytree
from tests.support import LEARNERS, ROOT, column, fitted_on_random, probing_rows, random_table
from whytree import DecisionTreeClassifier, export_text, load, save

SAMPLES = ROOT / "tests" / "samples"


def assert_same_model(copy, model, X):
    assert type(copy) is type(model)
    assert copy.get_params() == model.get_params()
    assert export_text(copy) == export_text(model)
    assert whytree.rules(copy).equals(whytree.rules(model))
    assert np.array_equal(copy.predict(X), model.predict(X))
    assert copy.predict(X).dtype == model.predict(X).dtype
    assert np.array_equal(copy.feature_importances_, model.feature_importances_)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("learner", LEARNERS)
def test_a_model_comes_back_whole(learner, seed, tmp_path):
    model, X, y = fitted_on_random(learner, seed, categorical_features=["tenths"] if seed else None)
    model = whytree.with_labels(whytree.prune(model, X, y), {"word": {"a": "甲"}})
    save(model, tmp_path / "model.json")
    for again in (load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert_same_model(again, model, probing_rows(model, X))
        assert again.pruning_steps_.equals(model.pruning_steps_)


@pytest.mark.parametrize("labels", [np.array([3, 9], "i1"), [False, True], [1.0, 2.0], ["1", "2"]])
def test_classes_and_arguments_keep_their_types(labels, tmp_path):
    model = DecisionTreeClassifier(class_weight={labels[0]: 2}).fit([[5], [np.nan]], labels)
    save(model, tmp_path / "model.json")
    json.loads((tmp_path / "model.json").read_bytes(), parse_constant=pytest.fail)
    assert_same_model(load(tmp_path / "model.json"), model, [[5], [np.nan]])


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("v*/*.*")), ids=lambda path: path.name)
def test_saved_samples_of_every_version_still_open(path):
    model = load(path) if path.suffix == ".json" else pickle.loads(path.read_bytes())
    expected = json.loads((SAMPLES / "expected.json").read_text("utf-8"))[path.parent.name][
        path.stem
    ]
    predictions = expected["predictions"]
    if path.stem == "poisson":  # exp's last digit depends on the processor
        predictions = pytest.approx(predictions, rel=1e-14)
    assert model.predict(expected["rows"]).tolist() == predictions
    if "predict_interval" in expected:
        assert model.predict_interval(expected["rows"]).tolist() == expected["predict_interval"]
    trees = [model] if hasattr(model, "fired") else getattr(model, "estimators_", [model])
    assert [n for tree in trees for n in whytree.rules(tree)["rows"]] == expected["leaf_rows"]
    assert expected["parameters"].items() <= model.get_params().items()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("v[56]/*.pickle")), ids=lambda path: path.name)
def test_a_pickle_keeps_as_much_as_the_file_beside_it(path):
    pickled, saved = pickle.loads(path.read_bytes())._model, load(path.with_suffix(".json"))._model
    assert saved.profiles and pickled.profiles == saved.profiles
    assert pickled.design == saved.design and saved.is_weighted == path.name.startswith("weighted")


def test_there_is_a_sample_of_the_current_version(tmp_path):
    save(DecisionTreeClassifier().fit([[1]], [1]), tmp_path / "model.json")
    version = json.loads((tmp_path / "model.json").read_bytes())["version"]
    assert list(SAMPLES.glob(f"v{version}/*.json"))


def test_a_pickle_names_only_public_classes():
    X, y = random_table(0)
    assert b"whytree._" not in pickle.dumps(whytree.TunedTreeCV(DecisionTreeClassifier()).fit(X, y))


@pytest.fixture
def saved(tmp_path):
    save(DecisionTreeClassifier().fit(column(1, 2, 3, 4), [0, 1, 0, 1]), tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged or truncated"),
        (lambda text: "", "not a whytree model"),
        (lambda text: "a,b\n1,2\n", "not a whytree model"),
        (lambda text: "[" * 100_000, "not a whytree model"),
        (lambda text: text.replace('"version":', '"version":99'), "newer whytree"),
        (lambda text: text.replace("DecisionTreeClassifier", "os.system"), "this whytree lacks"),
        (lambda text: text.replace("Classifier", "Regressor"), "damaged"),
        (lambda text: text.replace('"parent":[-1,0,0,2', '"parent":[-1,0,3,2'), "parent"),
        (lambda text: text.replace('"feature":[0', '"feature":[1'), "'feature' is not valid"),
    ],
)
def test_a_bad_file_gets_a_clear_error(saved, damage, message):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(ValueError, match=message):
        load(saved)


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("learner", ["cart", "id3", "regressor"])
def test_any_one_change_is_refused_or_leaves_a_sound_tree(learner, is_weighted, tmp_path):
    model, X, y = fitted_on_random(learner, 0, max_depth=3)
    if is_weighted:
        model.fit(X, y, 1 + np.arange(len(y)) % 3)
    path, rng = tmp_path / "model.json", random.Random(0)
    save(model, path)
    original, n_refused = json.loads(path.read_bytes()), 0
    for _ in range(400):
        data = copy.deepcopy(original)
        holder, key = rng.choice(list(places(data["model"]["tree"])))
        holder[key] = rng.choice([-2, -1, 0, 1, 2, 7, 2**31, 2**70, 1e300, None, "inf", []])
        if rng.random() < 0.2:
            del holder[key]
        path.write_text(json.dumps(data))
        try:
            changed = load(path)
        except ValueError:
            n_refused += 1
        else:
            assert np.all(changed.tree_.feature[changed.apply(X)] < 0)
            assert export_text(changed)
    assert 200 < n_refused < 400


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save(DecisionTreeClassifier().fit([[1]], [1]), saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_a_file_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr("whytree._estimators.model_file.MAX_FILE_BYTES", 100)
    with pytest.raises(ValueError, match="limit"):
        load(saved)


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("bins/*.*")), ids=lambda path: path.name)
def test_saved_bins_of_every_version_still_open(path):
    binner = load(path) if path.suffix == ".json" else pickle.loads(path.read_bytes())
    expected = json.loads((SAMPLES / "expected.json").read_text("utf-8"))["bins"][path.stem]
    np.testing.assert_allclose(binner.transform(expected["rows"]), expected["woe"])
