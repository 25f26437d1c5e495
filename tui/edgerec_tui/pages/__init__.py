"""The pages, in the order of their number keys."""

from edgerec_tui.pages import article, contest, day, live, patterns, server, stories, trends

PAGES = (live.PAGE, day.PAGE, contest.PAGE, patterns.PAGE, trends.PAGE, stories.PAGE, server.PAGE)
ARTICLE_PAGE = article.PAGE
