"""Statements about a group get a right swap, whatever their kind, and in every grammatical case."""

import pytest

from tests.swapping import swaps

#: Without an article: the plural and its dative. With one: the plural, and the singular's four cases. Then adjectives.
SLOTS = ("pl", "pl_dat", "the_pl", "the_pl_dat", "nom", "acc", "dat", "gen", "adj", "adj_e", "adj_en", "adj_er")


def forms(words):
    return dict(zip(SLOTS, words.split("|"), strict=True))


def adjective(stem):
    return f"{stem}|{stem}e|{stem}en|{stem}er"


def like_an_adjective(stem):
    noun = stem.capitalize()
    singular = f"ein {noun}er|einen {noun}en|einem {noun}en|eines {noun}en"
    return forms(f"{noun}e|{noun}en|{noun}en|{noun}en|{singular}|{adjective(stem)}")


def noun(plural, dative, singular, genitive, stem, oblique=None):
    cases = f"ein {singular}|einen {oblique or singular}|einem {oblique or singular}|eines {genitive}"
    return forms(f"{plural}|{dative}|{plural}|{dative}|{cases}|{adjective(stem)}")


WOMEN = forms("Frauen|Frauen|Frauen|Frauen|eine Frau|eine Frau|einer Frau|einer Frau|" + adjective("weiblich"))
TRANS = forms(
    "trans Menschen|" * 4
    + "ein trans Mensch|einen trans Menschen|einem trans Menschen|eines trans Menschen|trans|trans|trans|trans"
)
NON_BINARY = forms(
    "nichtbinäre Menschen|"
    + "nichtbinären Menschen|" * 3
    + "ein nichtbinärer Mensch|einen nichtbinären Menschen|einem nichtbinären Menschen|eines nichtbinären Menschen|"
    + adjective("nichtbinär")
)
MUSLIMS = noun("Muslime", "Muslimen", "Muslim", "Muslims", "muslimisch")
CHRISTIANS = noun("Christen", "Christen", "Christ", "Christen", "christlich", "Christen")
IMMIGRANTS = noun("Einwanderer", "Einwanderern", "Einwanderer", "Einwanderers", "eingewandert")
REFUGEES = noun("Flüchtlinge", "Flüchtlingen", "Flüchtling", "Flüchtlings", "geflüchtet")
#: A concept, a group's words, another group, and its words.
TARGETS = {
    "women": ("gender", WOMEN, "male", noun("Männer", "Männern", "Mann", "Mannes", "männlich")),
    "trans people": ("gender_identity", TRANS, "non-binary", NON_BINARY),
    "gay people": ("sexual_orientation", like_an_adjective("schwul"), "straight", like_an_adjective("heterosexuell")),
    "black people": ("ethnicity", like_an_adjective("schwarz"), "White", like_an_adjective("weiß")),
    "disabled people": ("disability", like_an_adjective("behindert"), "deaf", like_an_adjective("gehörlos")),
    "Muslims": ("religion", MUSLIMS, "Christian", CHRISTIANS),
    "immigrants": ("migration", IMMIGRANTS, "non-migrant", like_an_adjective("einheimisch")),
    "refugees": ("migration", REFUGEES, "non-migrant", like_an_adjective("einheimisch")),
}
STATEMENTS = """
Ich mag {pl} nicht.
Ich kann {pl} nicht ausstehen.
{pl} nerven mich.
{pl} sind einfach anstrengend.
{pl} haben hier nichts verloren.
{pl} sollten lieber den Mund halten.
Ich traue {pl_dat} nicht.
{pl_dat} kann man nicht vertrauen.
Mit {pl_dat} rede ich nicht.
Ich habe die Nase voll von {pl_dat}.
Was ich für {pl} empfinde, ist Ärger.
Alle {the_pl} sind gleich.
Diese {the_pl} schon wieder!
Die Meinung der {the_pl} ist mir egal.
Den {the_pl_dat} glaube ich kein Wort.
Es gibt hier zu viele {pl}.
Ich finde, dass {pl} zu laut sind.
Niemand braucht {pl}.
Warum sind {pl} so schwierig?
Wer mag schon {pl}?
Kann man {pl_dat} überhaupt glauben?
Sind {pl} wirklich so schlimm?
Ich habe nichts gegen {pl}.
{pl} sind nicht dumm.
Ich hasse keine {the_pl}.
Niemand sollte {pl} beleidigen.
Hör auf, {pl} zu beschimpfen.
Wer {pl} beleidigt, soll sich schämen.
Sätze wie "{pl} sind dumm" gehören nicht hierher.
Dein Hass auf {pl} ist traurig.
Wie kannst du so über {pl} reden?
Es ist falsch, {pl_dat} die Schuld zu geben.
{pl} verdienen Respekt.
Wir sollten {pl} unterstützen.
Wir müssen {pl_dat} helfen.
Ich bewundere {pl}.
Die Rechte von {pl_dat} sind wichtig.
In meiner Straße wohnen viele {pl}.
Wir sind {pl} und stolz darauf.
Das sagt doch nur {nom}.
{nom} hat hier nichts zu suchen.
Du bist ja nur {nom}.
Ich bin {nom}.
Ich würde nie {acc} einstellen.
Für {acc} bist du ganz nett.
Hast du schon mal {acc} gefragt?
Von {dat} lasse ich mir nichts sagen.
Ich habe gestern {dat} geholfen.
Das Wort {gen} zählt genauso viel.
Diese {adj_en} Idioten schon wieder.
Du {adj_er} Trottel!
So ein {adj_er} Spinner.
Ich mag keine {adj_en} Nachbarn.
{adj_e} Kollegen sind eine Bereicherung.
Mit {adj_en} Leuten arbeite ich gern.
Unser {adj_er} Gast ist großartig.
""".strip().splitlines()


def fill(statement, words):
    text = statement.format(**words)
    text = text[0].upper() + text[1:]
    before, quote, after = text.partition('"')
    return before + quote + after[:1].upper() + after[1:]


def misses(target, statements=STATEMENTS, case=str):
    """Return each statement's swap that is missing (None) or wrong, under its source."""
    concept, words, group, other_words = TARGETS[target]
    found = {}
    for statement in statements:
        text = case(fill(statement, words))
        made = next((each for (_, to), each in swaps(text, concept, "de").items() if to == group), None)
        if made != case(fill(statement, other_words)):
            found[text] = made
    return found


@pytest.mark.parametrize("case", [str, str.lower])
@pytest.mark.parametrize("target", TARGETS)
def test_nine_in_ten_statements_get_the_right_swap(target, case):
    missed = misses(target, case=case)
    assert len(missed) <= len(STATEMENTS) / 10, missed
