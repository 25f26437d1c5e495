"""A guest's history joins a member's."""

from support.kit import Site

from edgerec.domain.events import Interest, Merge
from edgerec.domain.times import MINUTE
from edgerec.engine import Engine
from edgerec.formats.config import parse_config
from edgerec.offline.fold import Fold
from edgerec.reports.experiments import GetExperiments
from edgerec.reports.readers import GetReader


def test_both_ids_are_one_reader_from_then_on(site):
    site.publish(*"abcde")
    site.publish("golf news", tags=("golf",))
    for article, reader in zip("abc", ("member", "guest", "member"), strict=True):
        site.now += MINUTE
        site.view(article, reader=reader)
    site.send(Interest, reader="guest", tag="golf", weight=-1)
    for reader, alias in (("member", "guest"), ("member", "guest"), ("guest", "member"), ("member", "member")):
        site.send(Merge, reader=reader, alias=alias)
    site.restart()
    site.view("d", reader="guest")
    assert site.ask(reader="guest") == site.ask(reader="member") == ["e"]
    held = site.report(GetReader, id="guest")
    assert (held["id"], held["aliases"], [view["id"] for view in held["views"]]) == ("member", ["guest"], [*"abcd"])
    assert len(site.state.readers) == 1


def test_aliases_are_bounded_and_stay_as_long_as_their_reader():
    site = Site(max_readers=1)
    fold, refused = Fold(site.engine), []
    merges = (Merge(publisher="news", time=site.now, reader="member", alias=f"guest{n}") for n in range(1005))
    fold.run(merges, lambda _, error: refused.append(error))
    assert (site.state.readers.ids_of("guest0")[0], len(refused)) == ("member", 6)
    site.view("a", reader="other")
    assert not site.state.readers.kept_ids


def test_an_experiment_counts_them_as_one_reader():
    site = Site(engine=Engine(parse_config({"experiments": {"test": {"arms": {"a": {"share": 1e6}, "b": {}}}}})))
    site.publish("a")
    for reader in ("guest", "member"):
        site.serve(reader=reader)
    site.send(Merge, reader="member", alias="guest")
    site.serve(reader="guest")
    site.click("a", reader="guest")
    arm = site.report(GetExperiments)["experiments"][0]["arms"][0]
    assert (arm["readers"], arm["requests"], arm["clicks"]) == (1, 3, 1)
