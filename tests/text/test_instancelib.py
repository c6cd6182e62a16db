"""The calls of text_sensitivity, on real instancelib objects."""

import numpy as np
import pandas as pd
import pytest
from instancelib import SkLearnDataClassifier, SkLearnVectorClassifier, TextEnvironment
from instancelib.feature_extraction.textinstance import TextInstanceVectorizer
from instancelib.feature_extraction.textsklearn import SklearnVectorizer
from instancelib.machinelearning.autovectorizer import AutoVectorizerClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import cfcore
from cfcore import InputError, Model, ModelError, compare_metric, import_model, to_lower

TEXTS = ["Good food", "Fine wine", "bad food", "poor wine", "good grief"]
LABELS = ["p", "p", "n", "n", "n"]


def environment(labels, keys=range(5)):
    return TextEnvironment.from_data(["p", "n"], list(keys), TEXTS, labels, [])


def pipeline():
    return make_pipeline(CountVectorizer(lowercase=False), MultinomialNB())


@pytest.mark.parametrize("keys", [range(5), "edcba"])
@pytest.mark.parametrize("wrap", [False, True])
def test_an_environment_and_a_classifier_give_what_plain_lists_give(keys, wrap):
    env = environment([[label] for label in LABELS], keys)
    model = pipeline()
    if wrap:
        model = SkLearnDataClassifier.build(model, env)
        model.fit_provider(env.dataset, env.labels)
    model = import_model(model, env)
    plain = pipeline().fit(TEXTS, LABELS)
    result = compare_metric(env, model, to_lower)
    assert result.cases == compare_metric((TEXTS, LABELS), plain, to_lower).cases
    assert (
        (result["accuracy_original"], result["accuracy_perturbed"])
        == (1, plain.score([text.lower() for text in TEXTS], LABELS))
        != (1, 1)
    )
    for texts in (env, env.dataset, list(env.dataset.values())):
        assert cfcore.mean_score(texts, model, "p")["mean_score"] == pytest.approx(
            plain.predict_proba(TEXTS)[:, 1].mean()
        )
    assert list(to_lower()(env.dataset[keys[0]])) == ["good food"]


def on_vectors(vectors, estimator):
    """Return a fitted classifier, with its own labels and its own probabilities of "p"."""
    env = TextEnvironment.from_data(["p", "n"], range(5), TEXTS, [[label] for label in LABELS], list(vectors))
    model = SkLearnVectorClassifier.build(estimator, env)
    model.fit_provider(env.dataset, env.labels)
    labels, rows = dict(model.predict(env.dataset)), dict(model.predict_proba(env.dataset))
    return model, [min(labels[key]) for key in range(5)], [dict(rows[key])["p"] for key in range(5)]


ROWS = np.random.default_rng(0).normal(size=(5, 12)) + np.array([2, 2, 0, 0, 0])[:, None]


@pytest.mark.parametrize("form", [np.array, list, pd.DataFrame, lambda rows: rows[:, None]])
def test_series_and_rows_of_features_are_vectors(form):
    model, labels, p = on_vectors(ROWS, LogisticRegression())
    adapter = Model(model, batch_size=2, present=form)
    assert adapter.predict(ROWS).tolist() == labels == LABELS
    assert adapter.predict_proba(ROWS)[:, 1] == pytest.approx(p)
    result = cfcore.Evaluator(["validity"]).evaluate(form(ROWS), form(ROWS[[2, 0, 3, 1, 0]]), model=model)
    assert result["validity"] == 3 / 5


def test_a_classifier_on_vectors_is_explained():
    model, *_ = on_vectors(ROWS, LogisticRegression())
    found = cfcore.explain(ROWS[:2], model, ROWS, "native_guide")
    assert model.encoder.decode_matrix(model.innermodel.predict(np.reshape(found.X_cf, (2, 12)))) == [{"n"}] * 2


def test_channels_are_not_flattened_in_a_guessed_order():
    model, *_ = on_vectors(ROWS, LogisticRegression())
    with pytest.raises(ModelError, match=r"shape \(2, 6\). Flatten it"):
        Model(model).predict(ROWS.reshape(5, 2, 6))
    assert (
        Model(lambda X: Model(model).predict(X.reshape(len(X), -1))).predict(ROWS.reshape(5, 2, 6)).tolist() == LABELS
    )


def test_texts_become_vectors_by_the_classifiers_vectorizer():
    vectorizer = SklearnVectorizer(CountVectorizer(lowercase=False)).fit(TEXTS)
    model, labels, p = on_vectors(vectorizer.transform(TEXTS), MultinomialNB())
    with pytest.raises(ModelError, match=r"no vectorizer .*AutoVectorizerClassifier.from_skvector"):
        cfcore.mean_score(TEXTS, model, "p")
    model = AutoVectorizerClassifier.from_skvector(model, TextInstanceVectorizer(vectorizer))
    assert cfcore.mean_score(TEXTS, model, "p")["mean_score"] == pytest.approx(np.mean(p))
    cases = compare_metric((TEXTS, LABELS), model, to_lower).cases
    assert cases["prediction_original"] == labels
    assert cases == compare_metric((TEXTS, LABELS), pipeline().fit(TEXTS, LABELS), to_lower).cases


def test_a_regressor_inside_a_classifier_is_refused():
    with pytest.raises(ModelError, match="is a regressor"):
        Model(SkLearnVectorClassifier.build_from_model(LinearRegression().fit(ROWS, [1, 1, 0, 0, 0]), ["n", "p"]))


def test_a_fitted_model_is_not_fitted_again():
    fitted = pipeline().fit(TEXTS, LABELS)
    assert import_model(fitted, (TEXTS, ["x"] * 5)).predict(TEXTS).tolist() == LABELS


def test_unlabelled_instances_are_left_out_and_several_labels_refused():
    env = environment([["p"], [], ["n"], ["n"], ["n"]])
    assert compare_metric(env, import_model(pipeline(), env), to_lower).cases["index"] == [0, 2, 3, 4]
    with pytest.raises(InputError, match="instance 1 has 2 labels"):
        import_model(pipeline(), environment([["p"], ["p", "n"], ["n"], ["n"], ["n"]]))
    with pytest.raises(InputError, match="not fitted"):
        import_model(pipeline())


def test_generated_data_becomes_providers():
    texts = cfcore.RandomName(["nl", "ru"], seed=5).generate(n=10, attributes=True)
    provider, labels = texts.to_instancelib()
    assert [instance.data for instance in provider.values()] == list(texts)
    assert len(labels["sex"].get_instances_by_label("female")) == 5


def test_instancelib_is_never_required(python):
    code = """
import sys
sys.modules["instancelib"] = None
from cfcore import *
invariance("{name}", lambda texts: [0] * len(texts), add_typos)
from_pattern("{a|b}").to_instancelib()
"""
    assert python("-c", code, check=False).stderr.endswith("needs instancelib: pip install instancelib\n")


def test_the_calls_of_text_sensitivitys_manual_work():
    strings = [cfcore.RandomData(), cfcore.RandomDigits(seed=1), cfcore.RandomCyrillic(languages="ru")]
    mixture = cfcore.combine_generators(
        cfcore.RandomAscii(), cfcore.RandomEmojis(), cfcore.RandomWhitespace(), *strings
    )
    entities = [
        *(getattr(cfcore, f"Random{name}")() for name in ("City", "Year", "Day", "PhoneNumber", "CryptoCurrency")),
        cfcore.RandomCountry(languages=["nl", "de", "fr", "jp"]),
        cfcore.RandomName(languages=["nl", "ru"], sex=["male", "female"], seed=5),
        cfcore.RandomMonth(languages=["nl", "en"]).upper(),
        cfcore.RandomDayOfWeek().sentence(),
        cfcore.RandomAddress(sep=", "),
        cfcore.RandomEmail(languages=["es", "pt"]),
        cfcore.RandomPriceTag(languages=["ru", "de", "it", "br"]),
    ]
    assert {len(each.generate_list(n=4, min_length=5, max_length=50)) for each in (*strings, mixture)} == {4}
    assert {len(each.generate_list(n=4, attributes=True)[0]) for each in entities} == {4}
    assert len(cfcore.from_pattern("{lower:day_of_week} {first_name} {upper:first_name} {phone_number}", n=5)) == 625

    env = environment([[label] for label in LABELS])
    model = import_model(pipeline(), env)
    assert cfcore.compare_accuracy(env, model, to_lower)["accuracy_delta"] < 0
    assert (
        cfcore.compare_precision(env, model, cfcore.OneToOnePerturbation.from_string(suffix="x"))["precision_delta"]
        == 0
    )
    perturbations = {
        cfcore.to_upper(): 1,
        cfcore.repeat_k_times(n=7, connector="\n"): 1,
        cfcore.random_case_swap(): 1,
        cfcore.random_spaces(n=5): 5,
        cfcore.swap_random(n=10, stopwords=["is"], include_upper_case=False): 10,
        cfcore.add_typos(n=10, stopwords=["is"], include_numeric=False, include_special_char=False): 10,
    }
    assert {each: len(list(each("Here is another short sentence, OK?"))) for each in perturbations} == perturbations


def test_a_split_goes_with_a_label_provider_or_a_list():
    env = environment([[label] for label in LABELS], "edcba")
    part = env.create_bucket("ace")
    model = import_model(pipeline(), (part, env.labels))
    for labels in (env.labels, [LABELS[TEXTS.index(instance.data)] for instance in part.values()]):
        cases = compare_metric((part, labels), model, to_lower).cases
        assert (cases["source_text"], cases["label"], cases["prediction_original"]) == (TEXTS[::2], *[LABELS[::2]] * 2)
    with pytest.raises(InputError, match="single string"):
        model.predict("good")
