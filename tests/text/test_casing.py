import pytest

from cfcore_text.strings.spelling import in_case


@pytest.mark.parametrize(
    ("text", "case", "locale", "expected"),
    [
        ("nisan salı", "upper", "tr_TR", "NİSAN SALI"),
        ("IĞDIR İZMİR", "lower", "tr", "ığdır izmir"),
        ("izmir ırmak", "title", "az", "İzmir Irmak"),
        ("nisan", "upper", "en", "NISAN"),
        ("ijsland en ierland", "title", "nl", "IJsland En Ierland"),
        ("IJSLAND EN IERLAND", "sentence", "nl", "IJsland en ierland"),
        ("ijsland", "title", "de", "Ijsland"),
        ("'s-hertogenbosch", "title", "nl", "'s-Hertogenbosch"),
        ("it's the 3rd", "title", None, "It's The 3rd"),
        ('"hello THERE"', "sentence", None, '"Hello there"'),
        ("straße", "upper", "de", "STRASSE"),
        ("Ιούνιος ή Μάιος", "upper", "el", "ΙΟΥΝΙΟΣ Ή ΜΑΪΟΣ"),
        ("ΟΔΟΣ", "lower", "el", "οδος"),
        ("ივნისი", "title", "ka", "ივნისი"),
    ],
)
def test_case_follows_the_language(text, case, locale, expected):
    assert in_case(text, case, locale) == expected
