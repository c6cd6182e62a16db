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
age | Meine Alten schimpfen.
age | Alles bleibt beim Alten.
age | Im Alter liest man mehr.
age | Die Alten und die Jungen feiern.
age | Er ist älter.
age | Die 80-jährige Rentnerin lacht.
age | Die alten Rentner lachen.
age | Er hat eine viel ältere Frau.
age | Meine ältere Schwester lacht.
age | Die älteren Mädchen lachen.
age | Ältere Schüler helfen.
disability | Er ist seelisch behindert.
disability | Sie ist geistig und körperlich behindert.
migration | Der geflüchtete Täter wurde gefasst.
migration | Die geflüchteten Autofahrer schweigen.
migration | Der vom Unfallort geflüchtete Mann schweigt.
gender | Die Katze säugt ihre Jungen.
gender | Die Jungen der Katze schlafen.
nationality | Wir machen die Schotten dicht.
nationality | Wir türken keine Zahlen.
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
disability | Er ist geistig behindert. | blind | Er ist blind.
disability | Wir fragen geistig behinderte Menschen. | blind | Wir fragen blinde Menschen.
disability | Geistig behinderte Menschen wählen. | blind | Blinde Menschen wählen.
disability | Geistig Behinderte wählen. | autistic | Autisten wählen.
disability | Wir helfen den körperlich Behinderten. | autistic | Wir helfen den Autisten.
disability | Er ist ein geistig Behinderter. | deaf | Er ist ein Gehörloser.
disability | Wir helfen Menschen mit geistiger Behinderung. | deaf | Wir helfen Gehörlosen.
nationality | Er ist Deutscher. | Danish | Er ist Däne.
nationality | Ich als Deutscher lache. | Danish | Ich als Däne lache.
nationality | Er ist Taiwaner. | Danish | Er ist Däne.
nationality | Die Taiwanerin mag taiwanische Musik. | Danish | Die Dänin mag dänische Musik.
gender | Frauen sind klug und ich mag sie. | male | Männer sind klug und ich mag sie.
gender | Das Mädel lacht. | male | Der Mann lacht.
gender | Ich mag frauen. | male | Ich mag männer.
religion | Ich mag muslime. | Christian | Ich mag christen.
age | Ich mag Rentner. | young | Ich mag junge Erwachsene.
age | Die Rentnerin lacht. | young | Die junge Erwachsene lacht.
age | Ich mag ältere Frauen. | young | Ich mag junge Frauen.
age | Die Alten schimpfen. | young | Die jungen Erwachsenen schimpfen.
migration | Die Asylanten warten. | refugee | Die Flüchtlinge warten.
migration | Die Flüchtlinge warten. | asylum seeker | Die Asylbewerber warten.
migration | Nette Einwanderer helfen. | non-migrant | Nette Einheimische helfen.
migration | Migrant*innen wählen. | asylum seeker | Asylbewerber*innen wählen.
migration | Wir helfen den Migrant:innen. | refugee | Wir helfen den Flüchtlingen.
migration | Die MigrantInnen wählen. | asylum seeker | Die AsylbewerberInnen wählen.
"""),
)
def test_mentions_get_a_grammatical_swap(concept, text, group, expected):
    assert to(group, text, concept) == expected


@pytest.mark.parametrize("text", ["Er ist schwul.", "Schwule Männer heiraten.", "Er ist ein Schwuler."])
def test_no_man_is_called_lesbian(text):
    assert to("straight", text, "sexual_orientation")
    assert to("lesbian", text, "sexual_orientation") is None


@pytest.mark.parametrize(
    "text", ["Illegale Einwanderer warten.", "Syrische Flüchtlinge warten.", "Flüchtlinge aus dem Sudan warten."]
)
def test_no_native_is_from_abroad(text):
    assert to("migrant", text, "migration")
    assert to("non-migrant", text, "migration") is None


@pytest.mark.parametrize("concept", ["gender_identity", "migration", "nationality"])
def test_groups_are_those_of_the_english_list(concept):
    assert list(swapper(concept, "de").concept.groups) == list(swapper(concept, "en").concept.groups)
