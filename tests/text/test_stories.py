from itertools import permutations

import numpy as np
import pytest
from support.kit import DatedLibrary

from edgerec.domain.times import DAY, HOUR
from edgerec.text.cuts import sparsest_cut

OTHERS = [
    "Central bank holds interest rates steady",
    "Rovers win the cup after a penalty shootout",
    "New telescope finds water on a distant planet",
    "Council approves budget for school repairs",
    "Film festival opens with a silent classic",
    "Farmers expect a record apple harvest",
]
FERRY = [
    "Ferry sinks off Norvik, dozens rescued",
    "Coast guard rescues passengers after Norvik ferry capsizes",
    "Dozens saved as passenger ferry goes down near Norvik",
    "Norvik ferry disaster: survivors tell of rescue",
]
STRIKE = [
    "Airline pilots begin strike over pensions",
    "Pilots strike grounds airline flights",
    "Flights cancelled as pilots strike for pensions",
]


def library_of(titles, text=""):
    library = DatedLibrary()
    for title in titles:
        library.add(title, 0, title, text.format(title))
    return library


def groups(library):
    return sorted(sorted(members) for members in library.stories.values() if len(members) > 1)


@pytest.mark.parametrize("case", [str, str.lower, str.title])
def test_differently_worded_reports_make_one_story_in_any_order(case):
    for order in permutations(FERRY):
        titles = [OTHERS[0], order[0], *OTHERS[1:3], *order[1:3], *OTHERS[3:], order[3]]
        assert groups(library_of(map(case, titles))) == [sorted(map(case, FERRY))]


@pytest.mark.parametrize("text", ["", "This is the text of {}. Read more on our site every day."])
@pytest.mark.parametrize(
    "titles",
    [
        ["Story a", "Story b", "Story c"],
        [f"Article {number}" for number in range(30)],
        [f"{section} news item {number}" for number, section in enumerate(["Sport", "Politics", "Sport", "Money"])],
        [f"Flood hits {town}" for town in ("Ashby", "Norvik", "Kelmouth")],
        [f"flood closes roads in {town}" for town in ("ashby", "norvik", "kelmouth")],
        [f"Heavy flood forces hundreds from their homes in {town}" for town in ("Ashby", "Norvik", "Port Kelmouth")],
        ["River flood closes roads in Ashby", "Roads shut in Norvik after flood", "Flood in Kelmouth as river rises"],
        [f"Hochwasser in {town}: Keller laufen voll, Straßen gesperrt" for town in ("Passau", "Grimma", "Pirna")],
    ],
)
def test_formulaic_titles_stay_apart(titles, text):
    assert groups(library_of(titles, text)) == []
    assert groups(library_of(OTHERS + titles)) == []


@pytest.mark.parametrize("place", range(8))
@pytest.mark.parametrize("alternate", [False, True])
def test_a_bridging_article_does_not_fuse_two_events(place, alternate):
    titles = [*FERRY, *STRIKE]
    titles = titles[::2] + titles[1::2] if alternate else titles
    titles.insert(place, "Norvik ferry sinks, dozens rescued; airline pilots strike over pensions grounds flights")
    library = library_of(OTHERS + titles)
    ferry, strike = ({library.analyses[title].story for title in event} for event in (FERRY, STRIKE))
    assert len(ferry) == len(strike) == 1
    assert ferry != strike


def test_a_story_closes_after_three_days():
    library = DatedLibrary()
    first = library.add("a", 0, FERRY[0], "")
    assert library.add("b", 2 * DAY, FERRY[0], "").story == first.story
    assert library.add("c", 3 * DAY + HOUR, FERRY[0], "").story != first.story


def test_a_story_keeps_its_id_through_edits_and_the_loss_of_its_founder():
    library = library_of(OTHERS + FERRY[:1])
    story = library.analyses[FERRY[0]].story
    for title in FERRY[1:]:
        assert library.add(title, 0, title, "").story == story
    assert library.add(FERRY[1], 0, FERRY[1], "The ferry sank at dawn.").story == story
    library.remove(FERRY[0])
    assert list(library.stories[story]) == FERRY[1:]


def test_a_rewritten_article_leaves_its_story_and_a_lone_one_keeps_its_id():
    library = library_of(OTHERS + FERRY)
    story, lone = library.analyses[FERRY[0]].story, library.analyses[OTHERS[0]].story
    assert library.add(FERRY[0], 0, STRIKE[0], "").story != story
    assert list(library.stories[story]) == FERRY[1:]
    assert library.add(OTHERS[0], 0, "Chess champion retires", "").story == lone


def test_tags_alone_find_articles_but_make_no_story():
    library = DatedLibrary()
    for article in "abc":
        library.add(article, 0, "", "", tags=["sailing", "norvik"] if article != "c" else ["chess"])
    assert groups(library) == []
    assert [other for other, _ in library.similar("a", 5)] == ["b"]


def test_keyword_vectors_stand_in_for_text():
    library = DatedLibrary()
    for article, first in (("a", 1), ("b", 2), ("c", 50)):
        library.add(article, 0, "", "", vector={str(key): 2 for key in range(first, first + 8)})
    assert groups(library) == [["a", "b"]]


def test_the_sparsest_cut_parts_two_cliques():
    sides = np.arange(7) % 2
    graph = np.where(sides == sides[:, None], 3, 0.2).astype(np.float32)
    np.fill_diagonal(graph, 0)
    assert sorted(sorted(side.tolist()) for side in sparsest_cut(graph)) == [[0, 2, 4, 6], [1, 3, 5]]
