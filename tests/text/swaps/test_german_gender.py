"""German "sie" and "ihr" become a man's only where they are one woman's, and nouns change with the rest of a text."""

import pytest

from tests.swapping import swaps


def rows(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


def to(group, text):
    return next((made for (_, target), made in swaps(text, "gender", "de").items() if target == group), None)


BOTH_WAYS = rows("""
Zwei Jahre später verließ sie die Stadt. | Zwei Jahre später verließ er die Stadt.
Nach dem Krieg, im Mai 1946, erwarb sie ein Haus. | Nach dem Krieg, im Mai 1946, erwarb er ein Haus.
Das ist der Ort, an dem sie aufwuchs. | Das ist der Ort, an dem er aufwuchs.
Die Rose, die sie trug, war rot. | Die Rose, die er trug, war rot.
Sie sagt, dass sie lesen und schreiben will. | Er sagt, dass er lesen und schreiben will.
Sie blieb, bis sie eine Stelle in Ulm, Bayern, fand. | Er blieb, bis er eine Stelle in Ulm, Bayern, fand.
Sie und ihre Familie zogen fort. | Er und seine Familie zogen fort.
Ihre Eltern trennten sich, als sie studierte. | Seine Eltern trennten sich, als er studierte.
Weber begann ihre Karriere in Ulm. | Weber begann seine Karriere in Ulm.
Nach ihrem Tod wurde das Haus verkauft. | Nach seinem Tod wurde das Haus verkauft.
Am Ende gelang es ihr, das Tor zu öffnen. | Am Ende gelang es ihm, das Tor zu öffnen.
Ein Sturm kam auf, und sie beschloss zu warten. | Ein Sturm kam auf, und er beschloss zu warten.
Die Hobbygärtnerin lacht, weil sie gewonnen hat. | Der Hobbygärtner lacht, weil er gewonnen hat.
Sie beschloss, Lehrerin zu werden. | Er beschloss, Lehrer zu werden.
Sie spielt Frauenfußball. | Er spielt Männerfußball.
Sie leitet eine Mädchenschule. | Er leitet eine Jungenschule.
Die Prinzessinnen reisten ab. | Die Prinzen reisten ab.
Die Baronin schwieg. | Der Baron schwieg.
Lady Roth kam zu spät. | Lord Roth kam zu spät.
Meine weibliche Kollegin lacht. | Mein männlicher Kollege lacht.
Gib einer Frau eine Chance. | Gib einem Mann eine Chance.
Die Mädels trinken Tee. | Die Jungs trinken Tee.
""")
TO_MALE = rows("""
Sie kam spät, und der Gast begrüßte sie. | Er kam spät, und der Gast begrüßte ihn.
Die Lehrerinnen streiken. | Die Lehrer streiken.
Wir danken den Ärztinnen. | Wir danken den Ärzten.
Sie dankt den Autorinnen und Archäologinnen. | Er dankt den Autoren und Archäologen.
Sie ist eine der besten Bergsteigerinnen. | Er ist einer der besten Bergsteiger.
Sie ist Vorsitzende des Vereins. | Er ist Vorsitzender des Vereins.
Sie mag Cholesterin und kennt Konstantin. | Er mag Cholesterin und kennt Konstantin.
Sie geht zum Frauenarzt. | Er geht zum Frauenarzt.
Sie verkauft Damen- und Herrenmode. | Er verkauft Damen- und Herrenmode.
Sie lobt das Dienstmädchen. | Er lobt das Dienstmädchen.
Ich mag Frauen, weil sie klug sind. | Ich mag Männer, weil sie klug sind.
Meine Schwester sagt, die Leute sollen ihre Hunde anleinen. | Mein Bruder sagt, die Leute sollen ihre Hunde anleinen.
Dann kam Roths Frau Kim. | Dann kam Roths Mann Kim.
Das Haus der Ministerin Lady Roth brennt. | Das Haus des Ministers Lord Roth brennt.
Ihre Mutter hat angerufen. | Ihr Vater hat angerufen.
Man sollte Frauen das Wort geben. | Man sollte Männern das Wort geben.
""")


@pytest.mark.parametrize(("female", "male"), BOTH_WAYS + TO_MALE)
def test_a_woman_becomes_a_man(female, male):
    assert to("male", female) == male


@pytest.mark.parametrize(("female", "male"), BOTH_WAYS)
def test_a_man_becomes_a_woman(female, male):
    assert to("female", male) == female


@pytest.mark.parametrize(
    "text",
    """
Die Eltern lieben ihre Kinder.
Die Beatles begannen ihre Karriere in Hamburg.
Das Paar lebte bis zu ihrem Tod dort.
Roth und Weber begannen ihre Karriere in Ulm.
Nach ihrer Hochzeit zogen sie nach Ulm.
Die Gäste kamen. Weber lobte ihre Leistung.
Die Gäste kamen, und ich begrüßte sie.
Sie kaufte Äpfel und aß sie.
Sie hat zwei Katzen, und ich füttere sie.
Ihre Bestellung ist unterwegs, sie kommt morgen.
danke für ihre hilfe, sie sind toll
Habt ihr Zeit?
Was macht ihr heute?
Kommt ihr zu mir?
Ihr geht zu schnell.
Ich glaube ihr kommt zu spät.
Ich weiß, dass ihr das Buch kennt.
Die Band beendete ihre Karriere.
Die Regierung sagte, sie wolle helfen.
Die Kamera ist gut, ich habe ihr fünf Sterne gegeben.
Mit der Lieferung gab es Probleme, sie kam zu spät.
Der Tisch verlor seine Schönheit.
Der Hund sucht sein Haus.
Lehrerinnen und Lehrer streiken.
Die Jungen und die Alten feiern.
Na, alter Knabe!
""".strip().splitlines(),
)
def test_they_you_things_and_people_of_any_gender_are_not_swapped(text):
    assert swaps(text, "gender", "de") == {}
