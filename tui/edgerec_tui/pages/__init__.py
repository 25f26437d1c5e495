"""The pages, in the order of their number keys."""

from edgerec_tui.pages import article, audience, boxes, day, experiments, live, patterns, rules, server, stories, trends

PAGES = tuple(each.PAGE for each in (live, day, boxes, patterns, trends, stories, server, audience, rules, experiments))
ARTICLE_PAGE = article.PAGE
