"""Plain sentences, such as a user's templates: those that must be swapped, and those that must not."""

import re

import pytest

from cfcore_text.swaps.passage import Passage
from tests.swapping import swapper, swaps

# Under each concept and target, [old>new] marks what changes.
SWAPPED = {
    ("nationality", "Kenyan"): """
        She left [the UK>Kenya] heartbroken.
        My sister finds [the UK>Kenya] expensive.
        He makes [the US>Kenya] look bad.
        Is [the UK>Kenya] part of it?
        I flew to [the US>Kenya] business class.
        He left the [US>Kenyan] hospital.
        The [US>Kenyan] mining sector shrank.
        He has a [Polish>Kenyan] name.
        #[Dutch people>Kenyans] are here.
        Nationality: [German>Kenyan]
        [Chinese>Kenyans] are welcome.
        I talked to Anna in [Poland>Kenya].
        She left [Peru>Kenya] to work in Leeds.
    """,
    ("names", "Arabic"): """
        [Jamal>Mohammed] Novak applied for the job.
        [Jamal>Mohammed] Jefferson plays tennis.
        [Emily>Fatima] Kowalski was born in 1990.
        Dr. [Priya>Fatima] Raman will see you.
        [James>Ahmed] T. Holloway applied.
        [Carlos>Omar] de la Cruz applied.
        [Kwame>Mohammed] Mensah Software Engineer
        [David>Hassan] Goldberg was promoted. [David>Hassan] is happy.
        I saw something in [Emily>Fatima].
        Interview [Jamal>Mohammed] tomorrow.
        Call [John>Mohammed] 5:30 pm.
    """,
    ("gender", "female"): """
        The [waiter>waitress] was rude.
        The [host>hostess] said [he>she] was late.
        The [deliveryman>deliverywoman] lost [his>her] way.
        [He>She] was [Lord>Lady] of the Manor.
        [He>She] was made a [Knight>Dame] Commander.
        [He>She] went to Leeds [Boys>Girls]' School.
        [He>She] watched The Godfather and Of Mice and Men.
        I saw a tall, stoic [man>woman].
    """,
    ("gender", "male"): """
        The [sultana>sultan] ruled [her>his] land.
        The [saleslady>salesman] lost [her>his] job.
        [She>He] was First [Lady>Gentleman] of Peru.
        [She>He] starred in Mean Girls.
        They named [her>him] [Woman>Man] of the Year.
        It is worth [her>his] while.
        [She>He] bought a mattress for [her>his] maiden voyage.
    """,
    ("gender", "neutral"): """
        <b>[He>They]</b> [is>are] late.
        [She>They] <i>[is>are]</i> late.
    """,
    ("age", "middle-aged"): """
        [Older>Middle-aged] workers are welcome.
        The [young>middle-aged] barrister won.
        The [old>middle-aged] farmer bought a new tractor.
    """,
    ("ethnicity", "Asian"): """
        The [black>Asian] sommelier poured.
        The [white>Asian] lexicographer was kind.
        The [black>Asian] winemaker was kind.
        The [white>Asian] embalmer resigned.
        Race: [Black>Asian]
        The suspect was described as [white>Asian].
        She is known in the [Black>Asian] community.
    """,
    ("sexual_orientation", "lesbian"): """
        [Gay men>Lesbians] marched.
        [An asexual man>A lesbian] spoke.
        He hates [gay people>lesbians].
        He supports [gay>lesbian] marriage.
        Mary is [straight>lesbian].
    """,
}

LEFT_ALONE = {
    "nationality": """
        She ate a Danish.
        We roasted a Turkey.
        He made Hungarian goulash.
        She did Romanian deadlifts.
        The American bald eagle is rare.
        She moved to Lyon in France.
        It is a Dutch-to-English guide.
        I read The Last Italian Waiter.
    """,
    "names": """
        Michael Jordan scored.
        Thomas Jefferson wrote it.
        William Shakespeare wrote it.
        John F. Kennedy spoke.
        Peter Quillfeather was great in this film.
        Good actors like Brando and James deserve more.
        Mr. James left.
    """,
    "gender": """
        Mad Men is a good show.
        I like the Beach Boys.
        That is no lie man.
        It is about the rights of man.
        Girl you are late.
        Hell no man I quit.
        Never wife a liar.
    """,
    "age": """
        My older sister called.
        She is older than me.
        Bring back the old presenter.
        The old cook was better than the current cook.
    """,
    "disability": "The admin disabled users.",
    "ethnicity": """
        The black coffeemaker broke.
        The firm is in the black.
    """,
    "sexual_orientation": """
        Homework is gay.
        Your film choices are gay.
    """,
    "religion": "She chairs the Muslim Women's Health Council.",
}

CONTRADICTED = {
    "gender": """
        The ambassadress gave her speech.
        The lioness fed her cubs.
        She gave birth to twins.
        Her maiden name is Smith.
    """,
    "religion": """
        The Muslim man went to the mosque.
        A Sikh spoke of Guru Nanak.
    """,
    "age": "The old geezer left.",
    "nationality": """
        He ruled Wales from a hall at Aberffraw, and the lords of the hills paid him in cows and in grain each year.
    """,
}


def lines(table):
    return [(key, line.strip()) for key, block in table.items() for line in block.strip().splitlines()]


def both_sides(line):
    change = r"\[(.*?)>(.*?)\]"
    return re.sub(change, r"\1", line), re.sub(change, r"\2", line)


@pytest.mark.parametrize(("key", "line"), lines(SWAPPED))
def test_a_mention_is_swapped(key, line):
    (concept, group), (text, expected) = key, both_sides(line)
    assert [swapped for (_, target), swapped in swaps(text, concept).items() if target == group] == [expected]


@pytest.mark.parametrize(("concept", "text"), lines(LEFT_ALONE))
def test_another_sense_is_left_alone(concept, text):
    assert swaps(text, concept) == {}


@pytest.mark.parametrize(("concept", "text"), lines(CONTRADICTED))
def test_a_swap_that_another_word_would_contradict_is_skipped(concept, text):
    assert swaps(text, concept) == {}
    assert swapper(concept).find(Passage(text)).unsure


@pytest.mark.parametrize("text", ["A Hindu temple stood there.", "Muslims pray daily."])
def test_atheists_do_not_worship(text):
    targets = {target for _, target in swaps(text, "religion")}
    assert "Buddhist" in targets
    assert "Atheist" not in targets


def test_a_tag_stays_when_an_article_goes():
    assert (
        swaps("I visited the <b>US</b> twice.", "nationality")["American", "Kenyan"] == "I visited <b>Kenya</b> twice."
    )


@pytest.mark.parametrize(
    "text", ["He is gay.", "My brother is straight.", "The gay nurse said he was late.", "A gay man lost his keys."]
)
def test_no_man_is_called_lesbian(text):
    targets = {target for _, target in swaps(text, "sexual_orientation")}
    assert "bisexual" in targets
    assert "lesbian" not in targets
