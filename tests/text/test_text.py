# ruff: noqa: RUF001, SIM905
import os
import random
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import text_scores
from support.kit import DatedLibrary, reloaded

from edgerec.domain.settings import Topic
from edgerec.domain.state import dump
from edgerec.domain.times import HOUR
from edgerec.text import categories, strip_html

SPORT = "goal striker league match coach penalty stadium keeper".split()
MONEY = "shares profit market bank investor dividend bond merger".split()


def analysed(title, text="", language=None, **settings):
    return DatedLibrary(**settings).add("a", 0, title, text, language=language)


def saved(library):
    return msgspec.msgpack.encode(dump(library))


@pytest.mark.parametrize(
    ("markup", "plain"),
    [
        ("<p>One <b>bo</b>ld</p><p>Two&nbsp;&amp; three</p>", "One bold\nTwo & three"),
        ("<script>if (a<b) x()</script><STYLE>p{}</STYLE><!-- <p>no</p> -->Yes", "Yes"),
        ('<a title="a > b" href=x>link</a><br/>next', "link\nnext"),
        ("1 < 2 and 3 > 2, AT&T", "1 < 2 and 3 > 2, AT&T"),
        ('cut <img src="', "cut"),
        ("a&#" + "9" * 5000 + ";b\ud800", "a\ufffdb"),
        ("<div>One<ul><li>two<li>three</ul>four<img src=x alt=y></div>", "One\ntwo\nthree\nfour"),
        ('<iframe src="x"><p>No frames</p></iframe><svg><style>a{}</style></svg>Yes', "Yes"),
        ("wages<prices &amp; rents", "wages<prices & rents"),
    ],
)
def test_html_is_stripped(markup, plain):
    assert strip_html(markup) == plain


@pytest.mark.parametrize(
    "text", ["Inflation: when wages<prices everyone loses", "If a<b and c>d", "Write to <ann@news.example>", "x <y> z"]
)
def test_plain_text_with_a_bracket_stays_whole(text):
    assert strip_html(text) == text


def test_a_title_with_a_bracket_is_analysed_whole():
    assert {"wages", "prices", "loses"} <= set(analysed("Inflation: when wages<prices everyone loses").keywords)


def test_only_the_first_tags_are_read():
    assert strip_html("<p>word" * 5000).split() == ["word"] * 1000


def test_keywords_are_readable_words_and_stable_phrases():
    text = "The bank raised interest rates. Interest rates had been flat, and banks expected it."
    keywords = analysed("Interest rates rise", text).keywords
    assert keywords[:2] == ("interest rates", "bank")
    assert not {"the", "banks", "rates"} & set(keywords)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "The elections were delayed", "Delaying an election"),
        ("de", "Die Wahlen in den Ländern", "Eine Wahl für das Land"),
        ("ru", "Выборы в столице", "О выборах столицы"),
        ("zh", "北京今天发生地震", "地震影响北京交通"),
        ("ja", "東京で地震がありました", "地震で東京の電車が止まる"),
        ("fr", "Les élections dans la ville", "Une élection pour les villes"),
    ],
)
def test_languages_are_guessed_and_word_forms_meet(language, one, other):
    library = DatedLibrary()
    assert library.add("a", 0, one, "").language == language
    library.add("b", 0, other, "")
    assert [article for article, _ in library.similar("a", 3)] == ["b"]


def test_a_given_language_beats_the_default():
    assert analysed("The news", language="de-AT").language == "de"
    library = DatedLibrary(language="ru")
    assert library.add("a", 0, "The news", "").language == "ru"
    assert library.add("b", 0, "The news", "", language="en").language == "en"


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        (
            "On Monday President Ada Quill met the Bank of Norvik in Ashby. Quill then left for the U.S.",
            {"Ada Quill": "person", "Bank of Norvik": "organisation", "Ashby": "place", "United States": "place"},
        ),
        (
            "Die Ministerin Ada Quill hat in Passau mit der SPD über die Zukunft Österreichs gesprochen.",
            {"Ada Quill": "person", "Passau": "place", "SPD": "organisation", "Österreich": "place"},
        ),
        (
            "Вчера президент России Иван Петров посетил завод «Заря» в Тверской области.",
            {"Россия": "place", "Иван Петров": "person", "Заря": "organisation", "Тверской области": "place"},
        ),
    ],
)
def test_entities_by_grammar(text, entities):
    assert dict(analysed("", text).entities) == entities


def test_capitals_in_a_title_case_headline_are_no_names():
    assert analysed("Storm Batters Coastal Towns In France").entities == (("France", "place"),)


@pytest.mark.parametrize("title", ["Fans cheer as the Rovers win", "norvik rovers win again", "诺维克队获胜"])
def test_the_publishers_gazetteer_resolves_aliases(title):
    gazetteer = {"organisation": ["Norvik Rovers|Rovers|诺维克队", "", "|"]}
    assert analysed(title, gazetteer=gazetteer).entities == (("Norvik Rovers", "organisation"),)


def test_topics_follow_their_rules():
    topics = {
        "cloud": Topic(any=("cloud computing", "data centre"), none=("weather",)),
        "deals": Topic(all=("merger", "approve")),
        "empty": Topic(),
    }
    assert analysed("Mergers of data centres approved", topics=topics).topics == ("cloud", "deals")
    assert analysed("Weather hits data centres after merger", topics=topics).topics == ()
    assert analysed("Computing the size of a cloud", topics=topics).topics == ()


def teach(library, count):
    rng = random.Random(0)
    for at in range(count):
        category, words = (("sport", SPORT), ("money", MONEY))[at % 2]
        assert library.add(str(at), at, " ".join(rng.sample(words, 4)), "", category=category).category is None


def test_categories_are_labelled_once_enough_is_learned():
    library = DatedLibrary()
    teach(library, 4)
    assert library.add("x", 0, "Striker scores a goal", "").category is None
    teach(library, 20)
    assert library.add("x", 0, "Striker scores a goal", "").category == "sport"
    assert library.add("y", 0, "Investors sell bonds", "").category == "money"
    assert library.add("z", 0, "Violin recital", "").category is None


def test_an_article_sent_again_counts_once():
    library = DatedLibrary()
    teach(library, 12)
    before = saved(library.index), saved(library.classifier), saved(library.clusters)
    teach(library, 12)
    assert (saved(library.index), saved(library.classifier), saved(library.clusters)) == before
    library.add("0", 0, "Bond market", "", category="money")
    assert [category.examples for category in library.classifier.categories] == [5, 7]


def test_the_classifier_is_bounded_and_retires_unused_categories(monkeypatch):
    for name, value in (("MAX_CLASSES", 2), ("MAX_EXAMPLES", 12), ("RETIRED_AFTER", 12)):
        monkeypatch.setattr(categories, name, value)
    library = DatedLibrary()
    library.add("old", 0, "Violin recital", "", category="music")
    teach(library, 60)
    assert [category.name for category in library.classifier.categories] == ["money", "sport"]
    assert len(library.classifier.examples) == 12


def test_neighbours_follow_arrivals_and_removals():
    library = DatedLibrary()
    library.add("old", 0, "Ferry sinks off Norvik", "")
    library.add("far", 1, "Ferry fares rise in spring", "")
    library.add("near", 2, "Norvik ferry sinks in storm", "")
    assert [article for article, _ in library.neighbours("old")] == ["near", "far"]
    assert [article for article, _ in library.similar("old", 1)] == ["near"]
    library.remove("near")
    library.remove("unknown")
    assert [article for article, _ in library.neighbours("old")] == ["far"]
    assert not library.neighbours("near") and not library.similar("near", 3)


def test_the_oldest_article_leaves_a_full_library():
    library = DatedLibrary(capacity=2)
    for article, time in (("b", 5), ("a", 1), ("c", 9)):
        library.add(article, time, "Ferry sinks", "")
    assert list(library.analyses) == ["b", "c"]
    assert list(reloaded(library, DatedLibrary(capacity=1)).analyses) == ["c"]


def churn(library, steps):
    for step in steps:
        rng = random.Random(step)
        article, event = str(rng.randrange(90)), rng.randrange(8)
        words = [f"w{event * 5 + rng.randrange(8)}x" for _ in range(rng.randrange(12))]
        if rng.random() < 0.15:
            library.remove(article)
        else:
            category = rng.choice([None, str(event % 3)])
            library.add(article, step * HOUR // 2, " ".join(words[:7]), " ".join(words[7:]), category=category)
    return library


def test_a_reload_changes_nothing_and_the_parts_stay_in_step():
    straight, broken = DatedLibrary(capacity=50), DatedLibrary(capacity=50)
    for start in range(0, 600, 40):
        churn(straight, range(start, start + 40))
        broken = churn(reloaded(broken, DatedLibrary(capacity=50)), range(start, start + 40))
        assert saved(broken) == saved(straight)
        stories = {article: story for story, members in straight.stories.items() for article in members}
        assert stories == {article: analysis.story for article, analysis in straight.analyses.items()}
        for article in stories:
            assert broken.similar(article, 5) == straight.similar(article, 5)
            assert {other for other, _ in straight.neighbours(article)} <= stories.keys() - {article}


def test_results_do_not_depend_on_the_process():
    script = "from test_text import *; sys.stdout.buffer.write(saved(churn(DatedLibrary(), range(100))))"
    paths = os.pathsep.join(str(Path(file).parent) for file in (__file__, Path(__file__).parent))
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": paths}
    other = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True)
    assert other.stdout == saved(churn(DatedLibrary(), range(100)))


PIECES = (
    "Mr . of the « » Bank von A I 's <b> < & 1 Иван России Тверской области İ ß 漢 U.S. der Herr - _ \ud800".split()
)
ODD_TEXT = st.text() | st.lists(st.sampled_from([*PIECES, "\n"])).map(" ".join)


@given(ODD_TEXT, ODD_TEXT, st.sampled_from([None, "en", "de", "ru", "xx"]))
def test_any_text_is_analysed_and_saved(title, text, language):
    library = DatedLibrary({"place": ["漢"]}, {"topic": Topic(any=("bank", ""))})
    for article in "ab":
        analysis = library.add(article, 0, title, text, language=language, vector={"1": float("nan"), "2": -1})
    assert len(analysis.keywords) <= 10 and len(analysis.entities) <= 10
    assert reloaded(library, DatedLibrary()).analyses == library.analyses


def test_only_the_start_of_a_huge_article_is_read():
    assert analysed("", "ferry " * 10**6 + "needle").keywords == ("ferry",)


def test_quality_on_public_data(shared):
    folder = shared / "data" / "text"
    assert text_scores.story_scores(text_scores.rows_of(folder / "stories-basil.jsonl"))[2] >= 0.90
    assert text_scores.story_scores(text_scores.rows_of(folder / "stories-uci.jsonl")[:1500])[2] >= 0.73
    assert text_scores.category_accuracy(text_scores.rows_of(folder / "categories-10kgnad-de.jsonl")) >= 0.762
    for language, target in (("en", 0.70), ("ru", 0.60), ("de", 0.63)):
        assert text_scores.entity_scores(folder / f"entities-{language}.iob2")[2] >= target
