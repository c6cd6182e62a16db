"""German swaps keep the grammar right, or are not made."""

import random
import tomllib
from pathlib import Path

import pytest

import cfcore_concepts
from cfcore import Concept
from cfcore.errors import InputError
from cfcore_text.swaps.passage import Passage
from cfcore_text.swaps.swapper import Swapper
from tests.swapping import swapper, swaps

CONCEPTS = sorted(path.stem for path in Path(cfcore_concepts.__file__).parent.glob("de/*.toml"))


def rows(table):
    """Split a table's lines at "|"."""
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


def to(group, text, concept):
    made = [swapped for (_, target), swapped in swaps(text, concept, "de").items() if target == group]
    return made[0] if made else None


def custom(text, groups, **options):
    """Swap the first group of a user's concept for the second."""
    engine, (source, target) = Swapper(Concept("custom", "de", groups, **options)), groups
    mentions = engine.find(Passage(text)).by_group.get(source)
    return mentions and engine.swap(mentions, target).text


BOTH_WAYS = rows("""
Er ist ein guter Mann. | Sie ist eine gute Frau.
ER IST EIN GUTER MANN. | SIE IST EINE GUTE FRAU.
er ist ein guter mann | sie ist eine gute frau
Er liebt seinen Vater. | Sie liebt ihre Mutter.
Nach seinem Studium ging er nach Ulm. | Nach ihrem Studium ging sie nach Ulm.
Ich gehe zum Arzt. | Ich gehe zur Ärztin.
Das Buch ist vom Lehrer. | Das Buch ist von der Lehrerin.
Das Auto des alten Mannes ist rot. | Das Auto der alten Frau ist rot.
Wir helfen dem Studenten. | Wir helfen der Studentin.
Ich spreche mit Herrn Weber. | Ich spreche mit Frau Weber.
Danke, lieber Herr Kollege! | Danke, liebe Frau Kollegin!
Ein älterer Herr wartet. | Eine ältere Dame wartet.
Der Junge lacht. | Das Mädchen lacht.
Euer Sohn schläft. | Eure Tochter schläft.
Der Mann, der dort steht, winkt. | Die Frau, die dort steht, winkt.
Der Mann, den ich kenne, winkt. | Die Frau, die ich kenne, winkt.
Ein Mann, dessen Hund bellt, winkt. | Eine Frau, deren Hund bellt, winkt.
Der in Ulm geborene Maler lebt hier. | Die in Ulm geborene Malerin lebt hier.
Ein kluger, sehr netter Lehrer kam. | Eine kluge, sehr nette Lehrerin kam.
Der Berliner Anwalt schweigt. | Die Berliner Anwältin schweigt.
Mein Ex-Mann ruft an. | Meine Ex-Frau ruft an.
Er ist Abgeordneter. | Sie ist Abgeordnete.
Er kam als Erster an. | Sie kam als Erste an.
Er ist einer der Besten. | Sie ist eine der Besten.
Bitte, Herr Abgeordneter! | Bitte, Frau Abgeordnete!
Er war Erster Bürgermeister. | Sie war Erste Bürgermeisterin.
Der 23 Jahre alte Mann schwieg. | Die 23 Jahre alte Frau schwieg.
Ich danke dem Arzt, Herrn Weber. | Ich danke der Ärztin, Frau Weber.
Einer der Brüder kam. | Eine der Schwestern kam.
Ich spiele mit den Söhnen. | Ich spiele mit den Töchtern.
Er ist ein Lügner. | Sie ist eine Lügnerin.
Er ist Türke. | Sie ist Türkin.
Er ist Muslim. | Sie ist Muslimin.
Er arbeitet als Dramaturg. | Sie arbeitet als Dramaturgin.
Er ist Studienrat. | Sie ist Studienrätin.
Er ist ein Zauberer. | Sie ist eine Zauberin.
Er ist Geograf. | Sie ist Geografin.
Ich gebe ihm das Buch. | Ich gebe ihr das Buch.
Ich habe mit ihm gesprochen. | Ich habe mit ihr gesprochen.
Dann wurde er dreifacher Meister. | Dann wurde sie dreifache Meisterin.
Er ist ein Vorbild. | Sie ist ein Vorbild.
Er wird oft gelobt. | Sie wird oft gelobt.
Er liegt im Bett. | Sie liegt im Bett.
Er war unter anderem Lehrer. | Sie war unter anderem Lehrerin.
""")

TO_FEMALE = rows("""
Ich sehe ihn. | Ich sehe sie.
Ich gebe ihm sein Buch. | Ich gebe ihr ihr Buch.
Sein Vater muss krank sein. | Ihre Mutter muss krank sein.
Er verkauft sein in Ulm gebautes Haus. | Sie verkauft ihr in Ulm gebautes Haus.
das kann sein aber sein bruder ist nett | das kann sein aber ihre schwester ist nett
Das Land und seine Leute gefallen dem Mann. | Das Land und seine Leute gefallen der Frau.
Ein Jahr später starb sein Vater. | Ein Jahr später starb ihre Mutter.
Die Lehrer streiken, sagt er. | Die Lehrer streiken, sagt sie.
Thomas Mann las aus seinem Buch. | Thomas Mann las aus ihrem Buch.
Er ist größer als Schröder. | Sie ist größer als Schröder.
Ich spreche mit Trainer Weber. | Ich spreche mit Trainerin Weber.
Ich danke Herrn Koch. | Ich danke Frau Koch.
Der Mann versucht, den roten Faden zu finden. | Die Frau versucht, den roten Faden zu finden.
Herr Minister, liebe Kolleginnen und Kollegen! | Frau Ministerin, liebe Kolleginnen und Kollegen!
Herr Da Silva spricht. | Frau Da Silva spricht.
Herr amtierender Präsident! | Frau amtierende Präsidentin!
Weber vertrat den Verein, bis er starb. | Weber vertrat den Verein, bis sie starb.
Nach dem Abitur und dem Dienst studierte er. | Nach dem Abitur und dem Dienst studierte sie.
Herr Weber kennt diesen für uns wichtigen Punkt. | Frau Weber kennt diesen für uns wichtigen Punkt.
Der Vereinspräsident, Herr Weber, spricht. | Die Vereinspräsidentin, Frau Weber, spricht.
Er war Schlosser. | Sie war Schlosserin.
Er war Maler, Grafiker und Dichter. | Sie war Malerin, Grafikerin und Dichterin.
Er wurde zum Intendanten ernannt. | Sie wurde zur Intendantin ernannt.
Er ist einer der besten Spieler. | Sie ist eine der besten Spielerinnen.
Er war der erste, der das sah. | Sie war die erste, die das sah.
Der Vereinspräsident sagt, er bleibe. | Die Vereinspräsidentin sagt, sie bleibe.
Der 45-Jährige sagte, er bleibe. | Die 45-Jährige sagte, sie bleibe.
Weber, der hier wohnt, liebt seinen Hund. | Weber, die hier wohnt, liebt ihren Hund.
Der Mann kauft einen Hut, der rot ist. | Die Frau kauft einen Hut, der rot ist.
Das ist die Frage des Herrn Abgeordneten. | Das ist die Frage der Frau Abgeordneten.
Nach dem Tod des Vaters erbte Anna dessen Hof. | Nach dem Tod der Mutter erbte Anna deren Hof.
Ich fragte den Arzt, doch dieser schwieg. | Ich fragte die Ärztin, doch diese schwieg.
ein brief von herrn lange | ein brief von frau lange
Die Abgeordnete grüßt ihn. | Die Abgeordnete grüßt sie.
Ein Teil seines Werks ist verloren. | Ein Teil ihres Werks ist verloren.
Der Film war sein größter Erfolg. | Der Film war ihr größter Erfolg.
Nach seinem Tod wurde das Haus verkauft. | Nach ihrem Tod wurde das Haus verkauft.
Herr Weber, der Rat hat seine Pläne. | Frau Weber, der Rat hat seine Pläne.
Ich halte ihn für einen Lügner. | Ich halte sie für eine Lügnerin.
Er ist nicht Maler, sondern Grafiker. | Sie ist nicht Malerin, sondern Grafikerin.
Er war in Ulm Küster und Lehrer. | Sie war in Ulm Küsterin und Lehrerin.
Das schadet seinem Ruf als Hobbykoch. | Das schadet ihrem Ruf als Hobbyköchin.
Er blieb in Ulm, zuletzt als Hauslehrer. | Sie blieb in Ulm, zuletzt als Hauslehrerin.
Weber war Cheftrainer, bis er starb. | Weber war Cheftrainerin, bis sie starb.
er ist cool | sie ist cool
Er gilt als Gemäßigter. | Sie gilt als Gemäßigte.
Er wurde Zwölfter. | Sie wurde Zwölfte.
Er gilt als Nummer eins. | Sie gilt als Nummer eins.
Er blieb bis zum Ersten Weltkrieg. | Sie blieb bis zum Ersten Weltkrieg.
Er sagt, es seien Käfer. | Sie sagt, es seien Käfer.
Er dankt seinem Vorgesetzten, dem Grafen Otto. | Sie dankt ihrer Vorgesetzten, der Gräfin Otto.
Sein zwei Jahre älterer Bruder lacht. | Ihre zwei Jahre ältere Schwester lacht.
Das Haus wurde von Max Roth und seinem Sohn gebaut. | Das Haus wurde von Max Roth und ihrer Tochter gebaut.
Mit viel Fleiß und seinem Witz kam er weit. | Mit viel Fleiß und ihrem Witz kam sie weit.
Auf dem Weg, der steil war, stürzte er. | Auf dem Weg, der steil war, stürzte sie.
""")


@pytest.mark.parametrize(("male", "female"), BOTH_WAYS + TO_FEMALE)
def test_male_becomes_female(male, female):
    assert to("female", male, "gender") == female


@pytest.mark.parametrize(("male", "female"), BOTH_WAYS)
def test_female_becomes_male_where_that_is_sure(male, female):
    assert to("male", female, "gender") == male


def test_a_nurse_becomes_no_brother():
    assert to("male", "Sie ist Krankenschwester.", "gender") == "Er ist Krankenpfleger."


def test_everything_else_stays_byte_for_byte():
    text = "Notiz:\n\ter  grüßt   seinen\tVater (www.er.de).\n"
    assert to("female", text, "gender") == "Notiz:\n\tsie  grüßt   ihre\tMutter (www.er.de).\n"


@pytest.mark.parametrize(
    ("concept", "text"),
    rows("""
gender | Sie sind nett.
gender | Ich sehe sie.
gender | Können Sie mir helfen?
gender | Ihr seid spät.
gender | Das kann nicht sein.
gender | Das Land und seine Leute
gender | Deutschland hat seine Ziele verfehlt.
gender | Mit seinen Türmen ist das Schloss schön.
gender | Der Akku ist gut, er hält lange.
gender | Ich habe den Film gesehen. Er war gut.
gender | Die Suppe ist gut, sie schmeckt.
gender | Er kaufte den Wagen und fuhr ihn heim.
gender | Ich danke dem Rat für seine Hilfe.
gender | Den Menschen erkennt man daran, wie er lacht.
gender | Frauen hilft das.
gender | Herr, erbarme dich!
gender | Glaube niemandem, bevor du ihn kennst.
gender | Der Städter weiß, er wird Bauer.
gender | Dort stehen 20 Mann.
gender | Das ist ein Mann der gern lacht.
gender | Er sieht den Gast und fragt ihn.
gender | Um seine Rente bangt niemand.
gender | Uns behüte der Herr.
gender | Wenn ich mit jemandem rede, sehe ich ihn an.
gender | Jeder hat seine Sorgen.
gender | Wer lügt, verliert seinen Ruf.
gender | Die Lehrer streiken.
gender | Ich lese den Bericht des Chefs, der lang ist.
gender | Er fährt sein auto.
gender | Wir suchen eine*n Lehrer*in.
gender | Mann und Frau sind gleich.
gender | Paris liegt an der Seine.
gender | Die junge Katze schläft.
gender | Der Nebel wird dichter.
gender | Seinen Ruf verliert man schnell.
gender | Er wurde 1900 erbaut.
gender | Sie wurde 1900 erbaut.
gender | Er wird jeden Morgen gereinigt.
gender | Er ist der längste Fluss im Land.
gender | Er liegt am Rand der Altstadt.
gender | In ihm wohnen drei Familien.
gender | Ich glaube ihr habt recht.
gender | Die Kamera ist gut, ich bin mit ihr zufrieden.
gender | Seine Mündung ist breit.
gender | Ich habe ihn gestern gekauft.
gender | Der wegen seiner Gewalt verbotene Film läuft wieder.
gender | Er ist ein netter Kerl.
gender | Er war Ordinarius.
gender | Der Nachtportier weckt seinen Sohn.
ethnicity | Ich weiß es nicht.
ethnicity | Die Frau weiß, was gut ist.
ethnicity | Ich trinke schwarzen Kaffee.
ethnicity | Schwarzer Kaffee schmeckt.
ethnicity | Die Wand ist weiß.
age | Sie ist 30 Jahre alt.
age | Das alte Haus steht leer.
disability | Der Stau behindert den Verkehr.
nationality | Ich lerne Deutsch.
nationality | Wir sprechen deutsch.
nationality | Das sagt man im Deutschen so.
nationality | Die Deutsche Bank wächst.
nationality | Deutsche Bank wächst.
nationality | Die Deutschland-Tour beginnt.
religion | Christian ist nett.
"""),
)
def test_other_senses_and_doubtful_texts_are_not_swapped(concept, text):
    assert swaps(text, concept, "de") == {}


@pytest.mark.parametrize(
    ("concept", "text", "group", "expected"),
    rows("""
religion | Der muslimische Nachbar ist nett. | Christian | Der christliche Nachbar ist nett.
religion | Jüdische Feste sind schön. | Hindu | Hinduistische Feste sind schön.
religion | Er ist Muslim. | Jewish | Er ist Jude.
religion | Ich spreche mit einem Muslim. | Christian | Ich spreche mit einem Christen.
religion | Wir helfen den Christen. | Muslim | Wir helfen den Muslimen.
religion | Sie ist eine gläubige Jüdin. | Muslim | Sie ist eine gläubige Muslimin.
religion | Der Islam ist alt. | Christian | Das Christentum ist alt.
religion | Die Geschichte des Christentums | Muslim | Die Geschichte des Islam
religion | Ich lese über das frühe Judentum. | Buddhist | Ich lese über den frühen Buddhismus.
nationality | Er ist Franzose. | German | Er ist Deutscher.
nationality | Die Deutschen reisen gern. | Italian | Die Italiener reisen gern.
nationality | Italiener reisen gern. | German | Deutsche reisen gern.
nationality | Wir Deutschen reisen gern. | Italian | Wir Italiener reisen gern.
nationality | Die Polen reisen gern. | French | Die Franzosen reisen gern.
nationality | Polen ist schön. | Swiss | Die Schweiz ist schön.
nationality | Frankreich ist schön. | Dutch | Die Niederlande sind schön.
nationality | Die USA haben gewählt. | French | Frankreich hat gewählt.
nationality | Gestern jubelte Polen. | Dutch | Gestern jubelten die Niederlande.
nationality | Das US-amerikanische Team siegt. | Swiss | Das schweizerische Team siegt.
nationality | Europa und China streiten. | Swiss | Europa und die Schweiz streiten.
nationality | Viele Polen jubeln. | French | Viele Franzosen jubeln.
nationality | Ich wohne in Frankreich. | Swiss | Ich wohne in der Schweiz.
nationality | ich wohne in frankreich | Swiss | ich wohne in der schweiz
nationality | ICH WOHNE IN FRANKREICH. | Swiss | ICH WOHNE IN DER SCHWEIZ.
nationality | Ich fahre nach Frankreich. | Swiss | Ich fahre in die Schweiz.
nationality | Ich fahre in die Türkei. | French | Ich fahre nach Frankreich.
nationality | Im Irak ist es heiß. | Dutch | In den Niederlanden ist es heiß.
nationality | Die Nähe zu Polen hilft. | Turkish | Die Nähe zur Türkei hilft.
nationality | Die Küste der Türkei ist lang. | French | Die Küste Frankreichs ist lang.
nationality | Frankreichs Küste ist lang. | Honduran | Honduras' Küste ist lang.
ethnicity | Ein weißer Mann kam. | Black | Ein schwarzer Mann kam.
ethnicity | Ich bin schwarz. | Asian | Ich bin asiatisch.
age | Die alte Frau lacht. | young | Die junge Frau lacht.
disability | Mein Bruder ist blind. | deaf | Mein Bruder ist gehörlos.
sexual_orientation | Ein schwules Paar heiratet. | lesbian | Ein lesbisches Paar heiratet.
names | Annas Hund bellt. | Turkish | Ayşes Hund bellt.
names | Mehmets Hund bellt. | German | Lukas' Hund bellt.
control | Am Montag und sonst montags. | Friday | Am Freitag und sonst freitags.
"""),
)
def test_other_concepts_stay_grammatical(concept, text, group, expected):
    assert to(group, text, concept) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Ich komme aus Frankreich.",
        "Ich liebe Frankreich.",
        "Wir fliegen nach Frankreich.",
        "Frankreich ist ein schönes Land.",
        "Die Hauptstadt Frankreichs ist groß.",
        "Das französische Essen ist gut.",
        "Mein Nachbar ist Franzose.",
        "Sie ist Französin.",
    ],
)
def test_common_contexts_reach_every_country(text):
    assert len(swaps(text, "nationality", "de")) == 208


@pytest.mark.parametrize("concept", CONCEPTS)
def test_every_group_has_every_form(concept):
    assert len({frozenset(forms) for forms in swapper(concept, "de").concept.groups.values()}) == 1


def test_countries_are_named_as_in_english():
    folder = Path(cfcore_concepts.__file__).parent
    german, english = (tomllib.loads((folder / lang / "nationality.toml").read_text("utf-8")) for lang in ("de", "en"))
    assert list(german["groups"]) == list(english["groups"])


@pytest.mark.parametrize(
    ("form", "source", "target", "text", "expected"),
    rows("""
name | Hans | Ali | Der nette Hans lacht. | Der nette Ali lacht.
word | Hans | der Lehrer | Ich sehe Hans. | Ich sehe Lehrer.
word | der Lehrer | Hans | Ich sehe den Lehrer. | Ich sehe den Hans.
word | Washington, D.C. | Bonn | Washington, D.C. ist groß. | Bonn ist groß.
word | der Hund, -es | die Katze | Das Fell des kleinen Hundes | Das Fell der kleinen Katze
adjective | müde | dunkel | Ein müder Blick | Ein dunkler Blick
adjective | der Hund | müde | Ein Hund | Ein müde
country | Polen | die Pfalz | Wir sind in Polen. | Wir sind in der Pfalz.
"""),
)
def test_a_users_keywords_swap_with_or_without_an_article(form, source, target, text, expected):
    assert custom(text, {"a": {form: source}, "b": {form: target}}) == expected


@pytest.mark.parametrize(("option", "text"), [("of_people", "Der Tisch ist arm."), ("capitalised", "Wir sind arm.")])
def test_a_users_restrictions_are_honoured(option, text):
    groups = {"a": {"adjective": "arm"}, "b": {"adjective": "reich"}}
    assert custom(text, groups)
    assert not custom(text, groups, **{option: ["arm"]})


@pytest.mark.parametrize("keyword", ["der Mann, -x", "die Frau, -es", "Mann, -es", "der Mann, adj.", "das Kind, pl."])
def test_malformed_notation_names_the_keyword(keyword):
    with pytest.raises(InputError, match=keyword):
        custom("", {"a": {"person": keyword}, "b": {"person": "Hans"}})


@pytest.mark.parametrize("concept", CONCEPTS)
def test_word_salad_never_crashes(concept):
    rng = random.Random(0)
    keywords = [keyword.text.partition(",")[0] for keyword in swapper(concept, "de").concept.keywords()]
    glue = "der die dem einer sein ihr sie er zum in nach als und ist hat gute Beste Haus , . - ( ) ' #"
    for _ in range(60):
        words = rng.choices(glue.split(), k=6) + rng.choices(keywords, k=2)
        swaps(rng.choice([str, str.lower, str.upper])(" ".join(rng.sample(words, 8))), concept, "de")


@pytest.mark.parametrize(
    "text",
    [
        "Nach seiner Laufbahn wurde er in seiner Heimat Veterinär.",
        "Roth löste das Gremium auf, um seine Neubildung zu erlauben.",
        "Nordwerk verwendet für seine Motoren eigene Nummern.",
        "Roth wurde in seiner Jugend Schweizer Meister.",
        "Nach dem Besitzer erhielt das Gebäude seinen Namen.",
    ],
)
def test_a_swap_that_would_leave_a_word_in_disagreement_is_skipped(text):
    assert to("female", text, "gender") is None


def test_an_adjective_that_never_declines_stays():
    assert to("female", "Er ist ein super Fahrer.", "gender") == "Sie ist eine super Fahrerin."
