from edgerec.domain.events import ArticleUpdate, View
from edgerec.engine import Engine
from edgerec.reports.audience import GetAudience
from edgerec.reports.search import GetArticles


def test_both():
    e, t = Engine(), 1_700_000_000_000
    e.apply(ArticleUpdate(publisher="p", time=t, article="a", title="Élan vital", url="https://x.de/a", category="c"))
    for _ in range(9):
        e.apply(View(publisher="p", time=t, article="a", referrer="www.google.com"))
    e.apply(View(publisher="p", time=t, article="b", previous="a"))
    e.load(e.dump())
    report = GetAudience(publisher="p").answer(e.publisher("p"), t)
    assert (report.views, report.readers_now, report.recirculation, len(report.rising)) == (10, 9, 0.1, 1)
    assert GetArticles(publisher="p", q="vi ela").answer(e.publisher("p"), t).articles[0].id == "a"
