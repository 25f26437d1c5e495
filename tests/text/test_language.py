# ruff: noqa: RUF001
import pytest
from support import text_scores
from support.kit import DatedLibrary

from edgerec.domain.settings import PublisherSettings
from edgerec.text import language_code
from edgerec.text.language import sure_language

TURKISH = "Belediye başkanı yeni köprünün gelecek yıl açılacağını söyledi"


def analysed(title, language=None, default=""):
    return DatedLibrary(language=default).add("a", 0, title, "", language=language)


@pytest.mark.parametrize("value", ["de", " DE ", "de-DE", "de_AT", "de_DE.UTF-8", "deu", "ger", "German", "Deutsch"])
def test_every_spelling_of_a_language_is_understood(value):
    assert language_code(value) == "de"
    for analysis in (analysed("Und die Fähre", value), analysed("Und die Fähre", default=value)):
        assert (analysis.language, analysis.sure_language, analysis.keywords) == ("de", "de", ("fähre",))


def test_other_languages_have_codes_and_nonsense_has_none():
    given = ["Turkish", "tr-TR", "zh-Hant-TW", "nb", "British English", "iw"]
    assert [*map(language_code, given)] == ["tr", "tr", "zh", "no", "en", "he"]
    assert {*map(language_code, [None, "", " ", "-", "und", "xx", "Klingon", "x-default", "who is it"])} == {None}


def test_an_unknown_language_is_refused_in_the_config_and_passed_over_in_an_event():
    with pytest.raises(ValueError, match=r"'Germn' is not a known language"):
        PublisherSettings(language="Germn")
    assert analysed("Die Fähre ist nicht mehr auf dem Fluss", "Germn").language == "de"


@pytest.mark.parametrize(
    ("title", "language"),
    [
        ("The mayor says that the new bridge will open next year", "en"),
        ("Die neue Brücke soll im nächsten Jahr eröffnet werden", "de"),
        ("Le maire annonce que le nouveau pont ouvrira l'an prochain", "fr"),
        ("Burmistrz zapowiada otwarcie nowego mostu w przyszłym roku", "pl"),
        (TURKISH, "tr"),
        ("Belediye baskani yeni koprunun gelecek yil acilacagini soyledi", "tr"),
        ("Norvik 2, Ashby 1", None),
        ("", None),
    ],
)
def test_a_language_is_sure_only_when_the_text_shows_it(title, language):
    assert analysed(title).sure_language == language


@pytest.mark.parametrize("default", ["", "en"])
@pytest.mark.parametrize("title", [TURKISH, "Dolar rekor kırdı", "Manchester United'da şok istifa", "Son dakika: zam"])
def test_turkish_is_never_surely_english(title, default):
    assert analysed(title, default=default).sure_language in ("tr", None)


def test_sure_guesses_on_public_headlines(shared):
    rows = text_scores.rows_of(shared / "data/text/categories-ag-en.jsonl")
    found = [*filter(None, (sure_language(row["title"]) for row in rows))]
    assert len(found) > len(rows) / 2 and found.count("en") > 0.995 * len(found)
