"""The pages, in the order of their number keys."""

from edgerec_tui.pages import article, contest, day, live, patterns, server, trends

PAGES = (live.PAGE, day.PAGE, contest.PAGE, patterns.PAGE, trends.PAGE, server.PAGE)
ARTICLE_PAGE = article.PAGE
