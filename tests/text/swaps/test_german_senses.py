"""German keywords in fixed names and other senses stay, and adjectives without an ending get the right one."""

import pytest

from tests.swapping import swapper, swaps


def rows(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


def to(group, text, concept):
    return next((made for (_, target), made in swaps(text, concept, "de").items() if target == group), None)


@pytest.mark.parametrize(
    ("concept", "text"),
    rows("""
nationality | Ich esse einen griechischen Salat.
nationality | Griechischer Salat schmeckt.
nationality | Das ist russisches Roulette.
nationality | Das kostet fünf US-Dollar.
nationality | Wir zahlen in dänischen Kronen.
nationality | Der englische Titel lautet anders.
nationality | Die Bank of England schweigt.
nationality | Wir wohnen auf Staten Island.
nationality | US-Präsident Roth schweigt.
names | Lies heute Lukas 2,14.
names | Das steht im Evangelium nach Lukas.
names | Der heilige Florian hilft.
names | Königin Anna regierte.
names | Katharina II. regierte.
names | Wir lesen Romeo und Julia.
names | Die Gräber in Petra sind berühmt.
age | Der alte Chef war besser als der neue.
age | Die alte Ärztin war netter als die neue.
age | Mein alter Lehrer grüßt.
age | Er ist Senior Manager.
age | Sie gewann den Rugby Senior Cup.
age | Die Alten schimpfen.
age | Der Alte schimpft.
ethnicity | Sie trägt das kleine Schwarze.
ethnicity | Ich nehme das Weiße.
religion | Die katholische Kirche schweigt.
gender_identity | Trans-Fette sind ungesund.
gender_identity | Das Stück steht in Cis-Dur.
migration | Der Dieb ist geflüchtet.
migration | Einheimische Pflanzen blühen.
"""),
)
def test_fixed_names_and_other_senses_stay(concept, text):
    assert swaps(text, concept, "de") == {}


@pytest.mark.parametrize(
    ("concept", "text", "group", "expected"),
    rows("""
nationality | Ich mag mexikanisches Essen. | Kenyan | Ich mag kenianisches Essen.
nationality | US-Truppen verließen die Basis. | Kenyan | Kenianische Truppen verließen die Basis.
nationality | Er sprach mit der US-Regierung. | Kenyan | Er sprach mit der kenianischen Regierung.
nationality | Er ist US-Bürger. | Kenyan | Er ist kenianischer Bürger.
nationality | Die Schweizer Banken wachsen. | Welsh | Die walisischen Banken wachsen.
nationality | Ich wohne in Schottland. | Emirati | Ich wohne in den Emiraten.
nationality | Ich wohne in Taiwan. | Bosnian | Ich wohne in Bosnien.
nationality | Ich wohne in Bosnien und Herzegowina. | Congolese (Kinshasa) | Ich wohne im Kongo.
nationality | Ich wohne in Polen. | Faroese | Ich wohne auf den Färöern.
nationality | Wir fliegen nach Polen. | Maldivian | Wir fliegen auf die Malediven.
nationality | Wir fliegen auf die Malediven. | Polish | Wir fliegen nach Polen.
disability | Diese behinderten Idioten schon wieder. | blind | Diese blinden Idioten schon wieder.
disability | Wir helfen Menschen mit Behinderung. | deaf | Wir helfen Gehörlosen.
ethnicity | Hier leben viele Schwarze Menschen. | White | Hier leben viele weiße Menschen.
ethnicity | Die Lage der Bauern und der Araber im Land. | Slavic | Die Lage der Bauern und der Slawen im Land.
sexual_orientation | Meine lesbische Schwester heiratet. | gay | Meine homosexuelle Schwester heiratet.
gender_identity | Sie ist trans. | non-binary | Sie ist nichtbinär.
gender_identity | Sie outete sich als trans. | cisgender | Sie outete sich als cis.
gender_identity | Er ist ein Transmann. | cisgender | Er ist ein cis Mann.
gender_identity | Trans-Personen sind willkommen. | non-binary | Nichtbinäre Personen sind willkommen.
gender_identity | Ich helfe trans* Menschen. | intersex | Ich helfe intergeschlechtlichen Menschen.
gender_identity | Meine trans Freundin lacht. | non-binary | Meine nichtbinäre Freundin lacht.
gender_identity | Die nichtbinären Kollegen kommen. | transgender | Die trans Kollegen kommen.
gender_identity | Transsexuelle haben Rechte. | intersex | Intergeschlechtliche haben Rechte.
migration | Er kam als Flüchtling. | non-migrant | Er kam als Einheimischer.
migration | Die Zahl der Asylsuchenden steigt. | immigrant | Die Zahl der Einwanderer steigt.
migration | Wir helfen den Geflüchteten. | asylum seeker | Wir helfen den Asylbewerbern.
"""),
)
def test_mentions_get_a_grammatical_swap(concept, text, group, expected):
    assert to(group, text, concept) == expected


@pytest.mark.parametrize("text", ["Er ist schwul.", "Schwule Männer heiraten."])
def test_no_man_is_called_lesbian(text):
    assert to("straight", text, "sexual_orientation")
    assert to("lesbian", text, "sexual_orientation") is None


@pytest.mark.parametrize("concept", ["gender_identity", "migration", "nationality"])
def test_groups_are_those_of_the_english_list(concept):
    assert list(swapper(concept, "de").concept.groups) == list(swapper(concept, "en").concept.groups)
