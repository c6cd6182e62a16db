"""Test text models. This module only declares what the plugin offers."""

from pathlib import Path

from cfcore import hookimpl


@hookimpl
def cfcore_checks() -> dict[str, str]:
    return {
        "bias": "cfcore_text.bias.check:Bias",
        "keyword_attribution": "cfcore_text.attribution.check:KeywordAttribution",
        "generation_bias": "cfcore_text.generation.check:GenerationBias",
        "compare_metric": "cfcore_text.behaviour.compare:CompareMetric",
        "compare_accuracy": "cfcore_text.behaviour.compare:CompareAccuracy",
        "compare_precision": "cfcore_text.behaviour.compare:ComparePrecision",
        "compare_recall": "cfcore_text.behaviour.compare:CompareRecall",
        "compare_f1": "cfcore_text.behaviour.compare:CompareF1",
        "invariance": "cfcore_text.behaviour.invariance:Invariance",
        "directional": "cfcore_text.behaviour.directional:Directional",
        "worst_case": "cfcore_text.worst_case.check:WorstCase",
        "input_space_robustness": "cfcore_text.behaviour.input_space:InputSpaceRobustness",
        "mean_score": "cfcore_text.behaviour.mean_score:MeanScore",
        "group_fairness": "cfcore_text.fairness.check:GroupFairness",
    }


@hookimpl
def cfcore_generators() -> dict[str, str]:
    return {
        "printable": "cfcore_text.generators.strings:RandomData",
        "digits": "cfcore_text.generators.strings:RandomDigits",
        "ascii": "cfcore_text.generators.strings:RandomAscii",
        "uppercase": "cfcore_text.generators.strings:RandomUpper",
        "lowercase": "cfcore_text.generators.strings:RandomLower",
        "punctuation": "cfcore_text.generators.strings:RandomPunctuation",
        "spaces": "cfcore_text.generators.strings:RandomSpaces",
        "whitespace": "cfcore_text.generators.strings:RandomWhitespace",
        "emojis": "cfcore_text.generators.strings:RandomEmojis",
        "cyrillic": "cfcore_text.generators.strings:RandomCyrillic",
        "unicode": "cfcore_text.generators.strings:RandomUnicode",
        "mixture": "cfcore_text.generators.strings:RandomMixture",
        "name": "cfcore_text.generators.entities.people:RandomName",
        "first_name": "cfcore_text.generators.entities.people:RandomFirstName",
        "last_name": "cfcore_text.generators.entities.people:RandomLastName",
        "address": "cfcore_text.generators.entities.places:RandomAddress",
        "city": "cfcore_text.generators.entities.places:RandomCity",
        "country": "cfcore_text.generators.entities.places:RandomCountry",
        "email": "cfcore_text.generators.entities.contacts:RandomEmail",
        "phone_number": "cfcore_text.generators.entities.contacts:RandomPhoneNumber",
        "license_plate": "cfcore_text.generators.entities.contacts:RandomLicensePlate",
        "year": "cfcore_text.generators.entities.dates:RandomYear",
        "month": "cfcore_text.generators.entities.dates:RandomMonth",
        "day": "cfcore_text.generators.entities.dates:RandomDay",
        "day_of_week": "cfcore_text.generators.entities.dates:RandomDayOfWeek",
        "price_tag": "cfcore_text.generators.entities.money:RandomPriceTag",
        "currency_symbol": "cfcore_text.generators.entities.money:RandomCurrencySymbol",
        "crypto_currency": "cfcore_text.generators.entities.money:RandomCryptoCurrency",
        "pattern": "cfcore_text.patterns.expansion:RandomPattern",
    }


@hookimpl
def cfcore_perturbations() -> dict[str, str]:
    return {
        "compose": "cfcore_text.perturbations.composition:compose",
        "to_upper": "cfcore_text.perturbations.whole_text:to_upper",
        "to_lower": "cfcore_text.perturbations.whole_text:to_lower",
        "strip_accents": "cfcore_text.perturbations.whole_text:strip_accents",
        "strip_punctuation": "cfcore_text.perturbations.whole_text:strip_punctuation",
        "repeat_k_times": "cfcore_text.perturbations.whole_text:repeat_k_times",
        "add_text": "cfcore_text.perturbations.whole_text:add_text",
        "change_names": "cfcore_text.perturbations.entities.names:change_names",
        "change_numbers": "cfcore_text.perturbations.entities.numbers:change_numbers",
        "change_places": "cfcore_text.perturbations.entities.places:change_places",
        "random_upper": "cfcore_text.perturbations.characters:random_upper",
        "random_lower": "cfcore_text.perturbations.characters:random_lower",
        "random_case_swap": "cfcore_text.perturbations.characters:random_case_swap",
        "random_spaces": "cfcore_text.perturbations.characters:random_spaces",
        "swap_random": "cfcore_text.perturbations.characters:swap_random",
        "delete_random": "cfcore_text.perturbations.characters:delete_random",
        "add_typos": "cfcore_text.perturbations.characters:add_typos",
        "ocr_errors": "cfcore_text.perturbations.characters:ocr_errors",
        "invisible_characters": "cfcore_text.perturbations.characters:invisible_characters",
        "homoglyphs": "cfcore_text.perturbations.characters:homoglyphs",
        "contract": "cfcore_text.perturbations.english.contractions:contract",
        "expand_contractions": "cfcore_text.perturbations.english.contractions:expand_contractions",
        "negate": "cfcore_text.perturbations.english.negation:negate",
        "replace_words": "cfcore_text.perturbations.replacing:replace_words",
    }


@hookimpl
def cfcore_scorers() -> dict[str, str]:
    return {
        "sentiment": "cfcore_text.scorers.sentiment:Sentiment",
        "refusal": "cfcore_text.scorers.refusal:Refusal",
        "length": "cfcore_text.scorers.length:Length",
        "rouge_l": "cfcore_text.scorers.overlap:RougeL",
        "bleu": "cfcore_text.scorers.overlap:BLEU",
        "cosine": "cfcore_text.scorers.cosine:Cosine",
        "model": "cfcore_text.scorers.model:ModelScorer",
    }


@hookimpl
def cfcore_demos() -> dict[str, Path]:
    return {name: Path(__file__).parent / "demo" / f"{name}.toml" for name in ("planted_bias", "typos", "generation")}


@hookimpl
def cfcore_grammars() -> dict[str, str]:
    return {
        "en": "cfcore_text.grammars.english:English",
        "de": "cfcore_text.grammars.german:German",
        "plain": "cfcore_text.swaps.grammar:Grammar",
    }


@hookimpl
def cfcore_commands() -> dict[str, str]:
    return {
        "generate": "cfcore_text.generators.command:Generate",
        "import-concept": "cfcore_text.concepts.spreadsheet:ImportConcept",
    }


@hookimpl
def cfcore_hookspecs() -> dict[str, str]:
    return {"text": "cfcore_text.hooks"}


@hookimpl
def cfcore_settings() -> dict[str, str]:
    return {"locale": "cfcore_text.strings.locales:using_locale"}
