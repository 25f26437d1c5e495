"""Text in the engine: similar articles, stories in lists, portraits and the personal feed."""

import pytest
from support.kit import T0, Site, report

from edgerec.domain.events import Interest, View
from edgerec.domain.times import DAY, HOUR
from edgerec.kernels.articles import Mask
from edgerec.recommend import STRATEGIES
from edgerec.reports.articles import GetArticle, GetStories
from edgerec.reports.patterns import GetPatterns
from edgerec.reports.readers import GetReader

CIA = [
    "Amazon wins CIA cloud contract after judge rejects IBM protest",
    "Judge rejects IBM protest and hands CIA cloud contract to Amazon",
    "IBM loses protest over the CIA contract as judge sides with Amazon",
    "CIA contract goes to Amazon: judge throws out IBM protest",
    "Amazon beats IBM protest, judge rules on CIA contract",
]
SPENDING = [
    "Analysts forecast worldwide technology spending will rise four percent next year",
    "Worldwide technology spending to rise four percent next year, analysts forecast",
    "Technology spending worldwide will rise four percent, says analysts' forecast",
    "Four percent rise forecast for worldwide technology spending next year",
]
OTHERS = [
    "Rovers win the cup final on penalties",
    "Museum unveils a lost portrait",
    "Brewery announces three hundred jobs",
    "Astronomers map a rare comet",
    "Mayor defends new parking fees",
    "Orchestra cancels its summer tour",
]
FLOODS = {
    "f1": "Flood closes Northport bridge as engineers inspect damaged pillars",
    "f2": "Eastvale farmers count harvest losses from last month's flood",
    "f3": "Insurers in Lakeside dispute flood claims from shop owners",
}


def publish_all(site, titles, prefix, **fields):
    for number, title in enumerate(titles):
        site.publish(f"{prefix}{number}", title=title, source=f"Paper {number}", **fields)


def follow(site, tag, weight=1.0):
    site.send(Interest, reader="ann", tag=tag, weight=weight)


@pytest.mark.parametrize("strategy", ["content-similar", "blend"])
def test_a_new_article_offers_and_is_offered_by_its_like_at_once(site, strategy):
    publish_all(site, OTHERS, "other")
    for id, title in FLOODS.items():
        site.publish(id, title=title)
    for number in range(6):
        site.view(f"other{number}", times=20)
    site.publish("new", title="Redcliff school evacuated overnight after flood warning")
    assert set(FLOODS) <= set(site.ask(strategy, article="new"))
    assert "new" in site.ask(strategy, article="f1")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_list_spends_two_slots_on_a_story_while_others_are_eligible(site, strategy):
    publish_all(site, OTHERS, "other", category="news")
    site.now += 1
    publish_all(site, CIA, "cia", category="news")
    follow(site, "news")
    for number in range(5):
        site.visit("other0", f"cia{number}", times=5)
        site.show(f"cia{number}")
        site.click(f"cia{number}")
    ids = site.ask(strategy, article="other0", reader="ann")
    assert (len(ids), sum(id.startswith("cia") for id in ids)) == (6, 1)
    assert len(site.ask(strategy, article="other0", limit=20)) == 10


def test_news360s_worked_example(site):
    def publish(id, title, days, *tags):
        site.publish(id, title=title, tags=tags, source=f"Paper {id}", published_at=site.now - days * DAY)

    for id, title, tags in zip("BCEFG", CIA, [["Cloud Computing"]] * 2 + [["Big Blue"]] * 2 + [[]], strict=True):
        publish(id, title, 2, *tags)
    site.publish("B", published_at=site.now - 2 * DAY)
    for id, title in zip("DHIJ", SPENDING, strict=True):
        publish(id, title, 1, *["Cloud Computing"] * (id == "D"))
    publish("A", "Microsoft opens a new office for its hosting business in Dublin", 0, "Cloud Computing")
    site.publish("C", published_at=site.now - 2 * DAY - 1)
    follow(site, "cloud computing", 0.95)
    follow(site, "Big Blue", 0.24)
    offers = site.answer("for-you", reader="ann", limit=3).offers
    assert [(offer.id, offer.score) for offer in offers] == [("A", 4), ("B", 4), ("D", 3)]
    assert {source.id for source in offers[1].sources} == set("CEFG")
    site.publish("C", recommendable=False)
    assert "C" not in {source.id for source in site.answer("for-you", reader="ann").offers[1].sources}


def feed(site, reader="ann", **fields):
    return {
        offer.id: offer.score for offer in site.answer("for-you", reader=reader, **fields).offers if not offer.filler
    }


def test_affinity_gathers_every_matching_label(site):
    for id, tags in {"cloud": ("cloud",), "both": ("cloud", "ibm"), "ibm": ("ibm",)}.items():
        site.publish(id, tags=tags)
    follow(site, "cloud", 0.95)
    follow(site, "ibm", 0.24)
    assert list(feed(site).items()) == [("both", 2), ("cloud", 1.5), ("ibm", 0)]


def test_each_matching_label_has_its_say_in_the_weights():
    site = Site(tag_weights={"live": {"affinity": 0, "freshness": 5}, "essays": {"affinity": 0}})
    site.publish("old", tags=("essays",), published_at=T0 - 2 * DAY)
    for id, tags in {"live": ("live",), "both": ("live", "essays"), "essay": ("essays",)}.items():
        site.publish(id, tags=tags)
    follow(site, "live", 0.25)
    follow(site, "essays", 0.75)
    assert feed(site) == {"live": 10, "both": 4, "essay": 2, "old": 0}


def two_sections(**settings):
    """Each has a well-read article behind a hundred newer ones. Ann reads chess and Bob golf."""
    site = Site(**settings)
    for section, reader in (("chess", "ann"), ("golf", "bob")):
        for number in range(101):
            site.now += 1
            site.publish(f"{section}{number}", category=section)
        site.view(f"{section}0", times=20)
        site.view(f"{section}1", reader=reader)
    site.view("headline", times=500, category="news")
    return site


def test_what_others_like_leads_among_the_readers_own_subjects():
    site = two_sections()
    for section, reader in (("chess", "ann"), ("golf", "bob")):
        assert list(feed(site, reader)) == [f"{section}{number}" for number in (0, 100, 99, 98, 97, 96)]
    assert site.ask("for-you", tag="golf")[0] == "golf0"
    assert feed(site, "stranger") == {}


def test_a_label_may_give_popularity_no_weight():
    assert two_sections(tag_weights={"chess": {"popularity": 0}}).ask("for-you", reader="ann")[0] == "chess100"


def test_a_followed_subject_that_nobody_reads_leads_and_a_muted_one_goes():
    site = two_sections()
    site.publish("polo", category="polo")
    follow(site, "polo")
    assert list(feed(site))[:2] == ["polo", "chess0"]
    follow(site, "chess", -1)
    assert list(feed(site)) == ["polo"]


def test_a_stray_old_vote_does_not_outweigh_affinity(site):
    for section in ("chess", "golf"):
        site.publish(section, f"{section} read", category=section)
        site.view(f"{section} read", reader="ann")
    site.engage("chess read", "like", reader="ann")
    site.view("golf")
    site.now += HOUR
    assert list(feed(site)) == ["chess", "golf"]


def test_a_long_personal_feed_needs_no_filler_though_most_labels_have_nothing_new(site):
    site.publish("read", tags=tuple("abcdefghi"))
    site.view("read", reader="ann")
    site.publish(*map(str, range(60)), tags=("i",))
    assert len(feed(site, limit=50)) == 50


@pytest.mark.parametrize("articles", [0, 1, 5, 300])
def test_the_leaders_are_the_articles_with_the_most_votes(site, articles):
    for number in range(articles):
        site.view(str(number), times=1 + 200 // (1 + number * 7 % articles))
    site.publish("unread")
    votes = site.state.features.popularity.fast_votes
    leaders = votes.leaders(10)
    assert min(articles, 10) <= len(leaders) <= 20
    assert sorted(leaders) == sorted(article for article, _ in votes.top(Mask(), len(leaders), site.now))


def test_a_portrait_grows_with_actions_fades_and_suggests(site):
    for tag in ("chess", "golf", "polo"):
        site.publish(tag, tags=(tag,))
        site.view(tag, reader="ann")
    site.engage("golf", "share", reader="ann")
    follow(site, "Polo", -1)
    held = site.report(GetReader, id="ann")
    assert held["portrait"] == pytest.approx({"golf": 0.71, "chess": 0.22, "polo": -1}, abs=0.01)
    assert held["suggested_interests"] == ["golf", "chess"]
    assert report(site.state, GetReader, site.now + 3 * DAY, id="ann")["portrait"]["chess"] < 0.12


def test_a_muted_tag_outweighs_a_followed_one(site):
    site.publish("both", tags=("golf", "polo"))
    site.publish("golf", tags=("golf",), published_at=T0 - HOUR)
    follow(site, "golf")
    follow(site, "polo", -1)
    assert site.ask("for-you", reader="ann", limit=1) == site.ask("blend", reader="ann", limit=1) == ["golf"]


def test_a_sections_feed_is_weighed_as_its_tag_weighs_it():
    site = Site(tag_weights={"Essays": {"freshness": 0, "length": 1}})
    site.publish("short", tags=("essays", "news"), text="word")
    site.publish("long", tags=("essays", "news"), text="other matter " * 500, published_at=T0 - 2 * DAY)
    site.view("elsewhere")
    assert site.ask("for-you", tag="ESSAYS") == ["long", "short"]
    assert site.ask("for-you", tag="news") == ["short", "long"]


def test_an_article_is_analysed_with_the_publishers_rules_and_its_story_outlasts_a_restart():
    site = Site(gazetteer={"place": ["northport"]}, topics={"floods": {"any": ["flooding"]}})
    publish_all(site, CIA[:3], "cia")
    site.publish("a", title="Floods reach northport", text="<p>The <b>river</b> rose.</p><script>x()</script>")
    site.view("bare")
    site.restart()
    found = {id: site.report(GetArticle, id=id) for id in ("a", "cia0", "cia2", "bare")}
    assert (found["a"]["topics"], found["a"]["entity_kinds"]["northport"]) == (["floods"], "place")
    assert "river" in found["a"]["keywords"]
    assert found["cia0"]["story"] == found["cia2"]["story"] != found["a"]["story"] != found["bare"]["story"]
    story = site.report(GetStories, limit=5)["stories"][0]
    assert (story["resonance"], len(story["sources"])) == (3, 3)


def test_a_guessed_category_gives_way_to_a_stated_one(site):
    for number in range(40):
        site.publish(f"s{number}", title=f"Striker scores goal {number} in the match", category="sport")
        site.publish(f"b{number}", title=f"Bank shares fall {number} points on the market", category="money")
    site.publish("new", title="Late goal decides the match")
    assert site.state.catalogue.get("new").category == "sport"
    site.view("new", category="local")
    site.publish("new", title="Late goal decides the local match")
    assert site.state.catalogue.get("new").category == "local"


def test_keyword_vectors_serve_where_there_is_no_text(site):
    for article, vector in {"a": {"1": 9, "2": 4}, "b": {"7": 5, "8": 5}, "c": {"1": 6, "3": 2, "4": 5}}.items():
        site.send(View, article=article, vector=vector)
    answer = site.answer("content-similar", article="a")
    assert (answer.offers[0].id, answer.filler) == ("c", 1)


def test_stayers_share_terms(site):
    for id, title in FLOODS.items():
        site.publish(id, title=title)
        for hour in range(2):
            site.click(id, time=T0 + hour * HOUR)
    assert report(site.state, GetPatterns)["shared_terms"] == ["flood"]


def test_an_evicted_article_leaves_every_index():
    site = Site(max_articles=3)
    publish_all(site, CIA, "cia", tags=("spies",))
    follow(site, "spies")
    assert sorted(site.ask("for-you", reader="ann")) == ["cia2", "cia3", "cia4"]
    assert len(site.state.features.content.library.analyses) == 3


def test_a_catalogue_that_is_backdated_has_one_date_for_blend_and_for_stories():
    """A site whose catalogue came on the capture's day is what the other must be like."""
    title = "Ferry sinks off Norvik in a storm, and forty passengers are rescued"
    on_the_day, years_later = Site(), Site()
    for site, imported in ((on_the_day, T0), (years_later, T0 + 3000 * DAY)):
        site.publish("ferry", title=title, time=imported, is_provisional=True)
        site.publish("chess", title="Chess champion retires", time=imported, is_provisional=True)
        site.view("other")
        site.now += 5 * HOUR
        site.visit("other", "ferry", "chess", times=20)
        site.publish("update", title=f"{title} by a trawler")
        assert len(site.state.features.content.story_mates("ferry")) == 2
    assert years_later.answer(article="other", explain=True) == on_the_day.answer(article="other", explain=True)


def test_a_tags_list_reaches_behind_its_withdrawn_articles(site):
    for number in range(210):
        site.now += 1
        site.publish(str(number), tags=("chess",), recommendable=number < 10)
    assert site.ask(tag="chess") == list("987654")


def test_an_article_that_is_back_from_eviction_is_under_its_labels_again():
    site = Site(max_articles=3)
    site.publish("back", category="chess")
    site.publish(*"abcd")
    site.show("back")
    assert site.ask(tag="chess") == ["back"]
