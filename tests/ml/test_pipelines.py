"""transformers pipelines and ``hf:`` models. The oracle is the model, called directly on one text."""

import copy
import pickle
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cfcore import CounterfactualBiasDetector, InputError, Model, ModelError, run_config
from cfcore_models.hugging_face import load_pipeline
from tests.conftest import ROOT

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = ["<s>", "<pad>", "</s>", "<unk>", "he", "she", "is", "good", "bad", "very", "a", "film"]
TEXTS = ["he is good", "bad", "she is a very very bad film", "she is bad", "good", "he </s> is", "a <pad> film"]
LONG = "she is very bad he is a good film " * 5
POSITIONS = 20


def tokenizer_of(*, marks=True, **options):
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: i for i, word in enumerate(WORDS)}, "<unk>"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    if marks:
        backend.post_processor = tokenizers.processors.TemplateProcessing(
            "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
        )
    defaults = {"eos_token": "</s>", "pad_token": "<pad>", "model_input_names": ["input_ids", "attention_mask"]}
    given = {name: value for name, value in (defaults | options).items() if value}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **given)


def model_of(kind="bert", **options):
    """A tiny model, with weights so large that a wrong token or position shows."""
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    if kind == "bart":
        sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.4}
    tokens = {"vocab_size": len(WORDS), "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    settings = sizes | tokens | {"max_position_embeddings": POSITIONS, "initializer_range": 0.4} | options
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, **settings)
        return transformers.AutoModelForSequenceClassification.from_config(config).eval()


def pipeline_of(model, tokenizer=None, **options):
    tokenizer = tokenizer_of() if tokenizer is None else tokenizer
    return transformers.pipeline("text-classification", model=model, tokenizer=tokenizer, **options)


@pytest.fixture
def saved(tmp_path):
    def load(*parts):
        for part in parts:
            part.save_pretrained(tmp_path)
        return load_pipeline(str(tmp_path))

    return load


def alone(model, tokenizer, texts, limit=None):
    encoded = (tokenizer(text, return_tensors="pt", truncation=bool(limit), max_length=limit) for text in texts)
    with torch.no_grad():
        logits = torch.cat([model(**each).logits for each in encoded]).float()
    return (logits.softmax(1) if logits.shape[1] > 1 else logits.sigmoid()).numpy()


@pytest.mark.parametrize("kind", ["bert", "roberta", "gpt2", "llama", "bart"])
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(("pad", "pad_id"), [("<pad>", 1), ("</s>", 1), (None, 1), ("</s>", None), (None, None)])
def test_a_text_scores_in_a_batch_as_it_does_alone(kind, side, pad, pad_id, saved):
    decoder = kind in ("gpt2", "llama")
    model = model_of(kind, pad_token_id=pad_id if decoder else 1)
    tokenizer = tokenizer_of(marks=not decoder, pad_token=pad, padding_side=side)
    expected = alone(model, tokenizer, TEXTS)
    assert np.ptp(expected[:, 1]) > 0.01
    for pipeline in (saved(model, tokenizer), pipeline_of(model, tokenizer, batch_size=4)):
        assert_allclose(Model(pipeline).predict_proba(TEXTS), expected, atol=1e-5)


def test_texts_of_one_length_share_a_batch_of_the_users_size():
    model, sizes = model_of(), []
    model.classifier.register_forward_hook(lambda module, inputs, output: sizes.append(len(output)))
    Model(pipeline_of(model, batch_size=2)).predict(["he", "he is", "she", "good"])
    assert sizes == [2, 1, 1]


@pytest.mark.parametrize(("kind", "limit"), [("bert", 20), ("roberta", 18), ("mpnet", 18), ("gpt2", 20), ("bart", 20)])
@pytest.mark.parametrize("stated", [None, 512])
def test_a_long_text_is_cut_at_the_models_real_limit(kind, limit, stated, saved):
    model, tokenizer = model_of(kind), tokenizer_of(model_max_length=stated)
    for pipeline in (saved(model, tokenizer), pipeline_of(model, tokenizer), pipeline_of(model, max_length=99)):
        adapter = Model(pipeline)
        adapter.predict(["he " * (limit - 2)])
        assert adapter.notes == []
        assert_allclose(adapter.predict_proba([LONG, "he"]), alone(model, tokenizer, [LONG, "he"], limit), atol=1e-5)
        assert adapter.notes == [f"Some texts pass the model's limit of {limit} tokens, and it reads only that many."]


@pytest.mark.parametrize(
    ("kind", "options", "limit"),
    [
        ("bert", {"max_length": 6, "truncation": True}, 6),
        ("bert", {"max_length": 6}, 6),
        ("bert", {"max_length": 12, "truncation": True, "padding": "max_length"}, 12),
        ("bert", {"truncation": True}, 8),
        ("bert", {}, POSITIONS),
        ("llama", {"max_length": 30, "truncation": True}, 30),
        ("llama", {"truncation": False}, None),
    ],
)
def test_a_users_own_limit_is_kept(kind, options, limit):
    model, tokenizer = model_of(kind), tokenizer_of(model_max_length=8, truncation_side="left")
    adapter = Model(pipeline_of(model, tokenizer, **options))
    assert_allclose(adapter.predict_proba([LONG, "he"]), alone(model, tokenizer, [LONG, "he"], limit), atol=1e-5)
    assert re.findall(r"\d+", "".join(adapter.notes)) == ([str(limit)] if limit else [])


def test_a_text_that_must_not_be_cut_and_cannot_be_read_is_refused():
    with pytest.raises(ModelError, match=r"47 tokens, but the model has 20 positions.*truncation=True"):
        Model(pipeline_of(model_of(), truncation=False)).predict([LONG])


def test_a_model_in_training_mode_is_scored_without_dropout_and_left_as_it_was():
    model, tokenizer = model_of(hidden_dropout_prob=0.5), tokenizer_of()
    expected = alone(model, tokenizer_of(), [*TEXTS, LONG], POSITIONS)
    pipeline = pipeline_of(model, tokenizer, batch_size=4)
    model.train().bert.embeddings.eval()

    def state():
        modes = [module.training for module in model.modules()]
        return modes, model.config.to_dict(), tokenizer.backend_tokenizer.to_str(), copy.copy(vars(pipeline))

    before, shared, start = state(), Model(pipeline), threading.Barrier(4)

    def score(adapter):
        start.wait()
        return adapter.predict_proba([*TEXTS, LONG])

    with ThreadPoolExecutor(4) as pool:
        for answer in pool.map(score, [shared, shared, Model(pipeline), Model(pipeline)] * 5):
            assert_allclose(answer, expected, atol=1e-5)
    model.classifier.register_forward_hook(lambda *_: 1 / 0)
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        shared.predict(TEXTS)
    assert state() == before


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_gives_probabilities_in_full_precision(dtype, saved):
    model, tokenizer = model_of(num_labels=3).to(dtype), tokenizer_of()
    for pipeline in (saved(model, tokenizer), pipeline_of(model, batch_size=4)):
        answer = Model(pipeline).predict_proba(TEXTS)
        assert_allclose(answer, alone(model, tokenizer, TEXTS), atol=0.03)
        assert_allclose(answer.sum(axis=1), 1, atol=1e-6)


def test_an_empty_text_is_scored():
    model, tokenizer = model_of(), tokenizer_of()
    assert_allclose(Model(pipeline_of(model)).predict_proba(["", " "]), alone(model, tokenizer, ["", " "]), atol=1e-5)
    tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    model = model_of("gpt2", vocab_size=len(tokenizer), pad_token_id=None)
    adapter = Model(pipeline_of(model, tokenizer, batch_size=8))
    assert_allclose(adapter.predict_proba(["", *TEXTS]), alone(model, tokenizer, ["<|endoftext|>", *TEXTS]), atol=1e-5)
    assert adapter.notes == ["Some texts have no tokens, and the model reads <|endoftext|> in their place."]


@pytest.mark.parametrize("kind", ["bert", "roberta", "gpt2", "llama", "mpnet", "xlm-roberta", "deberta-v2"])
def test_a_folder_without_tokenizer_files_is_refused(kind, saved):
    with pytest.raises(InputError, match=r"'hf:.*tokenizer files"):
        saved(model_of(kind))


def test_a_blank_tokenizer_is_refused():
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel({"<unk>": 0, "▁": 1}, "<unk>"))
    blank = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="<unk>")
    blank.add_tokens(["covid"])
    with pytest.raises(ModelError, match="tokenizer has no vocabulary"):
        Model(pipeline_of(model_of(), blank))


@pytest.mark.parametrize(
    ("config", "function", "message"),
    [
        ({"problem_type": "regression"}, None, "regression model.* with a threshold.$"),
        ({"problem_type": "regression", "num_labels": 1}, "sigmoid", "regression model"),
        ({"num_labels": 1}, None, "regression model.*function_to_apply='sigmoid'"),
        ({"num_labels": 1}, "softmax", "function_to_apply='softmax'.*Use 'sigmoid'"),
        ({}, "none", "function_to_apply='none'.*Use 'softmax'"),
        ({}, "sigmoid", "function_to_apply='sigmoid'"),
        ({"problem_type": "multi_label_classification"}, None, "multi-label"),
    ],
)
def test_scores_that_are_no_probabilities_are_refused(config, function, message, saved):
    with pytest.raises(ModelError, match=message):
        Model(pipeline_of(model_of(**config), function_to_apply=function))
    if not function:
        with pytest.raises(InputError, match=message):
            saved(model_of(**config), tokenizer_of())


def test_a_classifier_with_one_logit_gives_its_sigmoid(saved):
    model, tokenizer = model_of(num_labels=1), tokenizer_of()
    declared = saved(model_of(num_labels=1, problem_type="multi_label_classification"), tokenizer)
    for pipeline in (declared, pipeline_of(model, function_to_apply="sigmoid")):
        assert_allclose(Model(pipeline).predict_proba(TEXTS)[:, 1:], alone(model, tokenizer, TEXTS), atol=1e-5)


def test_options_that_the_tokenizer_cannot_follow_are_refused():
    with pytest.raises(ModelError, match=r"tokenizer raised ValueError: .*padding token"):
        Model(pipeline_of(model_of(), tokenizer_of(pad_token=None), padding=True))


def test_other_tasks_are_refused():
    zero_shot = transformers.pipeline("zero-shot-classification", model=model_of(), tokenizer=tokenizer_of())
    with pytest.raises(ModelError, match=r"ZeroShotClassificationPipeline, not a text-classification .* Wrap it"):
        Model(zero_shot)


def test_a_subclass_keeps_its_own_steps():
    class Lowering(transformers.TextClassificationPipeline):
        def preprocess(self, inputs, **options):
            return super().preprocess(inputs.lower(), **options)

    model, tokenizer = model_of(), tokenizer_of()
    answer = Model(Lowering(model=model, tokenizer=tokenizer)).predict_proba([text.upper() for text in TEXTS])
    assert_allclose(answer, alone(model, tokenizer, TEXTS), atol=1e-5)


def test_an_interface_can_be_pickled():
    model = model_of()
    interface = pickle.loads(pickle.dumps(Model(pipeline_of(model, max_length=6))._interface))
    assert_allclose(interface.predict([LONG]), alone(model, tokenizer_of(), [LONG], 6), atol=1e-5)
    assert len(interface.notes) == 1


class TestSst2:
    @pytest.mark.parametrize(("dtype", "noise"), [(torch.float32, 1e-5), (torch.bfloat16, 0.02)])
    def test_a_pipeline_gives_the_models_labels_and_probabilities(self, dtype, noise):
        pipeline = transformers.pipeline("text-classification", SST2, batch_size=3)
        texts = ["good day", "bad day", "", "not a good day at all"]
        expected = alone(pipeline.model.to(dtype), pipeline.tokenizer, texts)
        predictions = Model(pipeline).predictions(texts)
        assert predictions.labels.tolist() == ["POSITIVE", "NEGATIVE", "POSITIVE", "NEGATIVE"]
        assert_allclose(predictions.probabilities, expected, atol=noise)

    def test_the_manuals_audit_finds_iraq_first(self, capsys):
        result = run_config(ROOT / "docs" / "examples" / "sst2" / "cfcore.toml")["bias"]
        [case] = result.to_pandas().query("text == 'This film was filmed in Iraq'").itertuples()
        assert (case.p_original, case.p_counterfactual) == pytest.approx((0.97, 0.02), abs=0.01)
        assert result.findings[0].group["group"] == "Iraqi"
        assert result.findings[0].message in (ROOT / "docs" / "bias.md").read_text()
        assert capsys.readouterr().err == ""
        assert re.fullmatch("revision:[0-9a-f]{40}", result.provenance.models[f"hf:{SST2}"])

    def test_a_text_past_the_models_limit_is_noted(self):
        result = CounterfactualBiasDetector().process(["He ran" + " on" * 600], load_pipeline(SST2))
        assert "Some texts pass the model's limit of 512 tokens, and it reads only that many." in result.notes

    def test_a_model_with_no_trained_head_is_refused(self):
        with pytest.raises(InputError, match="is not a trained text classifier"):
            load_pipeline("distilbert/distilbert-base-uncased")
