"""A transformers text-generation pipeline writes answers."""

import pytest

from cfcore import Context, InputError, ModelError
from cfcore_models.writers import as_writer

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

WORDS = ["<end>", "<unk>", "user", "reply", "a", "test", *(f"w{number}" for number in range(26))]
REQUESTS = [(prompt, sample) for prompt in ("w1 w2", "w3 w4 w5") for sample in range(3)]


def build(kind="GPT2LMHeadModel", seed=0):
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: at for at, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    special = {"eos_token": "<end>", "pad_token": "<end>", "unk_token": "<unk>"}
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, model_input_names=["input_ids", "attention_mask"], **special
    )
    sizes = {"vocab_size": len(WORDS), "n_positions": 32, "n_embd": 16, "n_layer": 1, "n_head": 1}
    config = transformers.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0, initializer_range=0.3, resid_pdrop=0.5)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        return {"model": getattr(transformers, kind)(config).eval(), "tokenizer": tokenizer}


def pipeline(seed=0, **options):
    options = {"max_new_tokens": 6, "do_sample": True, "suppress_tokens": [0, 1]} | options
    return transformers.pipeline("text-generation", **build(seed=seed), **options)


def write(model, requests=REQUESTS, seed=0, max_calls=None):
    answers = []
    calls = as_writer(model).write(requests, lambda at, answer: answers.append(answer), seed=seed, max_calls=max_calls)
    assert calls == len(requests)
    return answers


@pytest.mark.parametrize("has_template", [False, True])
def test_an_answer_is_the_new_text_with_its_token_counts(has_template):
    greedy = pipeline(do_sample=False)
    if has_template:
        greedy.tokenizer.chat_template = "user {{ messages[0].content }}{{ ' reply' if add_generation_prompt }}"
    tokens = [WORDS.index(word) for word in ("user w1 w2 reply" if has_template else "w1 w2").split()]
    for _ in range(6):
        tokens.append(2 + int(greedy.model(torch.tensor([tokens])).logits[0, -1, 2:].argmax()))
    [answer] = write(greedy, REQUESTS[:1])
    assert answer.text == " ".join(WORDS[token] for token in tokens[-6:])
    assert (answer.finish_reason, answer.prompt_tokens, answer.completion_tokens) == ("length", len(tokens) - 6, 6)


def test_an_answer_that_ends_at_the_limit_is_not_cut():
    [answer] = write(pipeline(max_new_tokens=1, suppress_tokens=list(range(1, len(WORDS)))), REQUESTS[:1])
    assert (answer.text, answer.finish_reason) == ("", "stop")


def test_samples_differ_and_depend_only_on_their_seed():
    model = pipeline()
    state = torch.get_rng_state()
    answers = write(model)
    assert len({*answers, *write(model, seed=1)}) == 12
    assert write(model, REQUESTS[::-1]) == answers[::-1]
    assert torch.equal(torch.get_rng_state(), state)


def test_dropout_is_off_and_then_on_again():
    expected = write(model := pipeline())
    model.model.train()
    assert write(model) == expected
    assert all(module.training for module in model.model.modules())


def test_max_calls_is_a_limit():
    with pytest.raises(InputError, match="max_calls is reached after 2 calls"):
        write(pipeline(), max_calls=2)


def test_a_prompt_that_is_too_long_is_named():
    with pytest.raises(ModelError, match="For the prompt 'w1 w1"):
        write(pipeline(), [("w1 " * 40, 0)])


def test_identity_follows_weights_and_parameters_but_not_use():
    identity = as_writer(used := pipeline()).identity
    write(used)
    assert as_writer(used).identity == as_writer(pipeline()).identity == identity
    for other in (pipeline(seed=1), pipeline(temperature=0.2), pipeline(max_new_tokens=7)):
        assert as_writer(other).identity != identity


def test_a_classification_pipeline_is_refused():
    with pytest.raises(InputError, match="TextClassificationPipeline, which writes no answers"):
        as_writer(transformers.pipeline("text-classification", **build("GPT2ForSequenceClassification")))


def test_a_config_names_a_folder_with_parameters(tmp_path):
    for part in build().values():
        part.save_pretrained(tmp_path / "tiny")
    context, reference = Context(tmp_path), {"use": "hf-generate:tiny", "max_new_tokens": 3}
    greedy = context.model(reference | {"temperature": 0})
    assert len(set(write(greedy, REQUESTS[:3]))) == 1
    sampled = write(context.model(reference | {"temperature": 2}))
    assert len(set(sampled)) > 2
    assert max(answer.completion_tokens for answer in sampled) == 3
    assert context.models["hf-generate:tiny"].startswith("sha256:")
    assert str(tmp_path) not in str(as_writer(greedy).identity)
