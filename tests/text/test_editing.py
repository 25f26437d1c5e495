"""What an editor would object to: boilerplate, nouns taken for names, and poor guesses."""

import random

import pytest
from support.kit import DatedLibrary, reloaded

from edgerec.text import MIN_SIMILARITY, strip_html

NEWS = [
    ("Rovers win the cup", "A late penalty settled a dull final."),
    ("Museum unveils portrait", "The painting had lain in an attic."),
    ("Brewery creates jobs", "Its owners want a bigger cellar."),
    ("Astronomers map comet", "A telescope followed it all winter."),
    ("Mayor defends fees", "Drivers pay double for parking."),
    ("Orchestra cancels tour", "Several violinists have fallen ill."),
    ("Ferry runs aground", "Passengers waded to the shore."),
]


def filled(title="{}", text="{}", library=None, news=NEWS, **details):
    library = library or DatedLibrary()
    for headline, teaser in news:
        library.add(headline, 0, title.format(headline), text.format(teaser), language="en", **details)
    return library


def findings(library):
    return [({*analysis.keywords}, analysis.entities) for analysis in library.analyses.values()]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("{}", "&lt;![CDATA[{}]]&gt;"),
        ("{}", "<p>{}</p><a href='/'>Continue reading...</a>"),
        ("{}", "{} Read more"),
        ("{}", "By Ada Quill. {}"),
        ("{}", "NORVIK (Coast Wire) - {}"),
        ("{}", "{} This post appeared first on Norvik Courier. Subscribe to our Morning Letter for 5 euros."),
        ("{} | Norvik Courier", "{}"),
        ("{}", "{} https://news.example/Xy7Q"),
    ],
)
def test_what_every_article_says_is_as_if_unsaid(title, text):
    library = filled(title, text)
    assert findings(library) == findings(filled())
    assert not any(library.similar(article, 3) or library.neighbours(article) for article in library.analyses)
    assert len(library.stories) == len(NEWS)


def test_boilerplate_is_learned_by_source_and_across_a_reload():
    library = filled(news=[(f"Note {at}", f"Item{at}") for at in range(30)], source="Other")
    filled(text="{} Sponsored by Acme Tools", library=library, news=NEWS[:3], source="Courier")
    library = reloaded(library, DatedLibrary())
    filled(text="{} Sponsored by Acme Tools", library=library, news=NEWS[3:4], source="Courier")
    assert library.revised == [title for title, _ in NEWS[:3]]
    assert "acme" not in repr(findings(library)).lower()
    assert library.add("x", 0, "", "Sponsored by Acme Tools", source="Other").entities == (("Acme Tools", "other"),)


def test_a_subject_that_fills_the_news_is_no_boilerplate():
    library = filled("Quill: {}", "President Ada Quill spoke. {}")
    assert all(("Ada Quill", "person") in analysis.entities for analysis in library.analyses.values())


def test_the_stated_author_is_no_subject():
    analysis = DatedLibrary().add(
        "a", 0, "Fees are wrong | Ada Quill", "By Ada Quill\nDrivers pay.", author="Ada Quill"
    )
    assert (analysis.entities, {"ada", "quill"} & {*analysis.keywords}) == ((), set())


def names_in(text, language="de", library=None):
    return dict((library or DatedLibrary()).add(text, 0, "", text, language=language).entities)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Wer mit Hund reist, zahlt für Benzin und Futter mehr.", []),
        ("Trotzdem sagt sie, dass der Mann Brot kauft.", []),
        ("Britischer Humor kostet 20 GBP.", []),
        ("Ob Europa Kiew hilft, ist offen.", ["Europa", "Kiew"]),
        ("Der Hersteller Norvolt baut in Passau.", ["Norvolt", "Passau"]),
        ("Die Kundin Ada Quill kennt Marschs Entscheidung.", ["Ada Quill", "Marsch"]),
    ],
)
def test_german_nouns_are_no_names(text, names):
    assert list(names_in(text)) == names


def test_a_german_surname_is_known_once_it_was_given_in_full():
    library, text = DatedLibrary(), "Nun muss Quill liefern."
    assert not names_in(text, library=library)
    names_in("Ministerin Ada Quill reist ab.", library=library)
    assert list(names_in(text, library=reloaded(library, DatedLibrary()))) == ["Quill"]


def test_what_describes_a_person_is_not_part_of_the_name():
    assert names_in("Architect Peter Marsh drew it in SketchPad.", "en") == {
        "Peter Marsh": "person",
        "SketchPad": "other",
    }
    assert "Иван Петров" in names_in("Это подтвердил глава Минфина России Иван Петров.", "ru")


def test_a_brand_with_a_small_first_letter_does_not_hide_title_case():
    assert not DatedLibrary().add("a", 0, "Gadget Maker eTools Declares Losses, Seeks Buyer", "").entities


@pytest.mark.parametrize(
    ("language", "title", "keywords"),
    [
        ("de", "Warum sich zwei Fähren wirklich lohnen", {"fähren"}),
        ("en", "Three ferries quietly scrapped, says Ada Quill", {"ferries", "ada quill"}),
        ("ru", "Капитан оценил паром", {"капитан", "паром"}),
    ],
)
def test_keywords_name_subjects(language, title, keywords):
    assert {*DatedLibrary().add("a", 0, title, "", language=language).keywords} == keywords


def test_a_classifier_that_is_often_wrong_seldom_guesses():
    rng, library = random.Random(0), DatedLibrary()

    def add(at, category=None):
        return library.add(str(at), 0, " ".join(f"w{rng.randrange(300)}" for _ in range(20)), "", category=category)

    for at in range(120):
        add(at, rng.choice("abcdef"))
    assert sum(add(at).category is not None for at in range(200, 300)) < 50


@pytest.mark.parametrize("strategy", ["content-similar", "blend"])
def test_one_incidental_word_is_not_a_similar_subject(site, strategy):
    for title, text in NEWS:
        site.publish(title, title=title, text=text)
    text = "Flour, butter, sugar, eggs, yeast, rent, wages, heating, insurance, packaging and vans rose this winter."
    site.publish("bakery", title="Village bakery shuts its ovens", text=text)
    ((other, cosine),) = site.state.features.content.library.similar("bakery", 5)
    assert (other, 0.05 < cosine < MIN_SIMILARITY) == ("Astronomers map comet", True)
    reasons = [offer.reason for offer in site.answer(strategy, article="bakery").offers]
    assert reasons and "on a similar subject" not in reasons
    assert strategy == "blend" or all(reason.startswith("filler") for reason in reasons)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("a <b>bold <IMG SRC = 'x'>move", "a bold move"),
        ("<td>a</td><td>b</td>", "a\nb"),
        ("<p>x</p><iframe src=a />after", "x\nafter"),
        ("<i>Title</i>: wages<prices everyone loses", "Title: wages<prices everyone loses"),
        ("if wages<prices inflation=high and more", "if wages<prices inflation=high and more"),
    ],
)
def test_tags_go_and_a_loose_bracket_stays(markup, text):
    assert strip_html(markup) == text
