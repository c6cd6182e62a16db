"""transformers pipelines and ``hf:`` models. The oracle is the model, called directly on one text."""

import copy
import pickle
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cfcore import Context, CounterfactualBiasDetector, InputError, Model, ModelError, run_config
from cfcore_models.hugging_face import load_pipeline
from tests.conftest import ROOT

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = ["<s>", "<pad>", "</s>", "<unk>", "he", "she", "is", "good", "bad", "very", "a", "film"]
TEXTS = ["he is good", "bad", "she is a very very bad film", "she is bad", "good", "he </s> is", "a <pad> film"]
LONG = "she is very bad he is a good film " * 5
PAIRS = [("he is good", "bad"), ("bad", "he is good"), ("a film", "she is")]
POSITIONS = 20
MULTI = "multi_label_classification"
NLI = {0: "contradiction", 1: "entailment", 2: "neutral"}


def tokenizer_of(*, marks=True, **options):
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: i for i, word in enumerate(WORDS)}, "<unk>"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    if marks:
        backend.post_processor = tokenizers.processors.TemplateProcessing(
            "<s> $A </s>", "<s> $A </s> $B </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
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


def logits_of(model, inputs):
    tokenizer = tokenizer_of()
    with torch.no_grad():
        parts = ([each] if isinstance(each, str) else each for each in inputs)
        return torch.cat([model(**tokenizer(*each, return_tensors="pt")).logits for each in parts])


@pytest.mark.parametrize(
    ("config", "function", "declared", "scale", "expected"),
    [
        ({"num_labels": 1}, None, None, "score", lambda z: torch.cat([-z, z], 1)),
        ({"num_labels": 1, "problem_type": "regression"}, None, None, "score", lambda z: torch.cat([-z, z], 1)),
        ({"num_labels": 1}, "sigmoid", "score", "score", lambda z: torch.cat([-z.sigmoid(), z.sigmoid()], 1)),
        ({"num_labels": 1}, None, "logits", "probabilities", lambda z: torch.cat([-z, z], 1).sigmoid()),
        ({"num_labels": 1}, None, "probabilities", "probabilities", lambda z: torch.cat([-z, z], 1).sigmoid()),
        ({"num_labels": 1}, None, "multi_label", "multi_label", torch.sigmoid),
        ({"num_labels": 3, "problem_type": MULTI}, None, None, "multi_label", torch.sigmoid),
        ({"num_labels": 3}, "sigmoid", None, "multi_label", torch.sigmoid),
        ({"num_labels": 3}, None, "multi_label", "multi_label", torch.sigmoid),
        ({"num_labels": 3}, "sigmoid", "multi_label_logits", "multi_label", torch.sigmoid),
        ({"num_labels": 3}, "none", None, "probabilities", lambda z: z.softmax(1)),
        ({"num_labels": 3}, None, "logits", "probabilities", lambda z: z.softmax(1)),
        ({"num_labels": 3}, None, "margins", "margins", lambda z: z),
    ],
)
def test_each_kind_of_head_is_read_on_its_scale(config, function, declared, scale, expected):
    model = model_of(**config)
    adapter = Model(pipeline_of(model, function_to_apply=function, batch_size=4), output=declared)
    assert adapter.scale == scale
    assert_allclose(adapter.scores([*TEXTS, *PAIRS]), expected(logits_of(model, [*TEXTS, *PAIRS])), atol=1e-5)


@pytest.mark.parametrize(
    ("config", "function", "declared", "message"),
    [
        ({"problem_type": "regression"}, None, None, "regression model with 2 outputs"),
        ({"num_labels": 1}, "softmax", None, "function_to_apply='softmax'.*Use 'sigmoid'"),
        ({"problem_type": MULTI}, None, "probabilities", "multi-label"),
    ],
)
def test_scores_that_are_no_probabilities_are_refused(config, function, declared, message):
    with pytest.raises(ModelError, match=message):
        Model(pipeline_of(model_of(**config), function_to_apply=function), output=declared)


def test_a_multi_label_models_labels_have_their_names(saved):
    model = model_of(problem_type=MULTI, id2label={0: "rude", 1: "spam", 2: "angry"})
    adapter = Model(saved(model, tokenizer_of()), target_class="angry")
    assert_allclose(adapter.predict_proba(TEXTS)[:, 1], logits_of(model, TEXTS).sigmoid()[:, 2], atol=1e-5)


def test_a_long_pair_is_cut_and_noted():
    pipeline = pipeline_of(model_of())
    adapter, options = Model(pipeline), {"truncation": True, "max_length": POSITIONS}
    [own] = pipeline([{"text": "he is", "text_pair": LONG}], **options)
    assert adapter.predict_proba([("he is", LONG)]).max() == pytest.approx(own["score"])
    assert "limit of 20 tokens" in adapter.notes[0]
    with pytest.raises(ModelError, match="a text or a pair of texts"):
        adapter.predict([("he", "is", "good")])


class TestZeroShot:
    LABELS = ("good", "very bad", "film")

    def pipeline(self, kind="bert", tokenizer=None, **options):
        model = model_of(kind, id2label=NLI, label2id={name: at for at, name in NLI.items()})
        options = {"hypothesis_template": "a {} film", "tokenizer": tokenizer or tokenizer_of()} | options
        return transformers.pipeline("zero-shot-classification", model=model, **options)

    def own(self, pipeline, texts, labels=LABELS, **options):
        texts = [text or " " for text in texts]  # It refuses an empty text.
        answers = pipeline(texts, candidate_labels=list(labels), batch_size=1, **options)
        return [[each["scores"][each["labels"].index(label)] for label in labels] for each in answers]

    @pytest.mark.parametrize("kind", ["bert", "bart", "gpt2"])
    @pytest.mark.parametrize("multi_label", [False, True])
    def test_it_gives_the_pipelines_own_answers_in_the_order_of_the_labels(self, kind, multi_label):
        pipeline, texts = self.pipeline(kind, tokenizer_of(padding_side="left"), batch_size=4), [*TEXTS, ""]
        expected = self.own(pipeline, texts, multi_label=multi_label)
        declared = Model(pipeline, classes=self.LABELS, output="multi_label" if multi_label else None)
        built_in = Model(self.pipeline(kind, candidate_labels=", ".join(self.LABELS), multi_label=multi_label))
        for adapter in (declared, built_in):
            assert adapter.classes.tolist() == list(self.LABELS)
            assert adapter.scale == ("multi_label" if multi_label else "probabilities")
            assert_allclose(adapter.scores(texts), expected, atol=1e-5)

    def test_a_lone_label_is_judged_on_its_own(self):
        adapter = Model(pipeline := self.pipeline(), classes=["good"], target_class="good")
        assert_allclose(adapter.predict_proba(TEXTS)[:, 1:], self.own(pipeline, TEXTS, ["good"]), atol=1e-5)

    def test_a_long_text_is_cut_and_its_hypothesis_is_not(self):
        adapter = Model(pipeline := self.pipeline(), classes=self.LABELS)
        expected = self.own(self.pipeline(tokenizer=tokenizer_of(model_max_length=POSITIONS)), [LONG])
        assert_allclose(adapter.scores([LONG]), expected, atol=1e-5)
        assert "limit of 20 tokens" in adapter.notes[0]
        assert pipeline.tokenizer.model_max_length > POSITIONS

    def test_a_config_gives_the_options(self, tmp_path):
        pipeline = self.pipeline()
        for part in (pipeline.model, pipeline.tokenizer):
            part.save_pretrained(tmp_path / "nli")
        options = {"hypothesis_template": "she is {}", "multi_label": True}
        loaded = Context(tmp_path).model({"use": "hf:nli", "candidate_labels": list(self.LABELS), **options})
        interface = pickle.loads(pickle.dumps(Model(loaded)._interface))
        assert_allclose(interface.predict(TEXTS), self.own(pipeline, TEXTS, **options), atol=1e-5)
        with pytest.raises(InputError, match=r"would only rename.*candidate_labels"):
            Context(tmp_path).model({"use": "hf:nli", "classes": list(self.LABELS)})

    @pytest.mark.parametrize(
        ("options", "declared", "message"),
        [
            ({}, {}, "needs labels"),
            ({"candidate_labels": ["a", "b"]}, {"classes": ["c", "d"]}, "only one of them"),
            ({"candidate_labels": ["a", "a"]}, {}, "distinct"),
            ({"candidate_labels": ["a", "b"]}, {"output": "logits"}, "gives 'probabilities'"),
            ({"candidate_labels": ["a", "b"], "hypothesis_template": "a film"}, {}, "hypothesis_template 'a film'"),
        ],
    )
    def test_unclear_options_are_refused(self, options, declared, message):
        with pytest.raises(InputError, match=message):
            Model(self.pipeline(**options), **declared)

    def test_a_model_without_entailment_is_refused(self):
        pipeline = transformers.pipeline("zero-shot-classification", model=model_of(), tokenizer=tokenizer_of())
        with pytest.raises(ModelError, match="needs an NLI model"):
            Model(pipeline, classes=self.LABELS)


def test_a_classifier_with_one_logit_gives_its_sigmoid(saved):
    model, tokenizer = model_of(num_labels=1), tokenizer_of()
    declared = saved(model_of(num_labels=1, problem_type="multi_label_classification"), tokenizer)
    for pipeline in (declared, pipeline_of(model, function_to_apply="sigmoid")):
        assert_allclose(Model(pipeline).predict_proba(TEXTS)[:, 1:], alone(model, tokenizer, TEXTS), atol=1e-5)


def test_options_that_the_tokenizer_cannot_follow_are_refused():
    with pytest.raises(ModelError, match=r"tokenizer raised ValueError: .*padding token"):
        Model(pipeline_of(model_of(), tokenizer_of(pad_token=None), padding=True))


def test_other_tasks_are_refused():
    features = transformers.pipeline("feature-extraction", model=model_of().bert, tokenizer=tokenizer_of())
    with pytest.raises(ModelError, match=r"FeatureExtractionPipeline, not a text-classification .* Wrap it"):
        Model(features)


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
