"""Typed calls and replies, and what builds them, for the API, the dashboard, the commands and the HTML report."""

from typing import Any

from edgerec.reports.articles import GetArticle, GetStories
from edgerec.reports.audience import GetAudience
from edgerec.reports.calls import ReportCall
from edgerec.reports.contest import GetContest, GetWidgets
from edgerec.reports.experiments import GetExperiments
from edgerec.reports.hours import GetHours
from edgerec.reports.marked import GetMarks
from edgerec.reports.patterns import GetPatterns
from edgerec.reports.readers import GetReader
from edgerec.reports.rules import GetRules, GetWhy
from edgerec.reports.search import GetArticles
from edgerec.reports.stats import GetStats
from edgerec.reports.trends import GetTrends

# Each of these is a route.
REPORTS: tuple[type[ReportCall[Any]], ...] = (
    *(GetStats, GetHours, GetPatterns, GetContest, GetWidgets, GetExperiments, GetTrends),
    *(GetAudience, GetArticles),
    *(GetArticle, GetStories, GetReader, GetRules, GetWhy, GetMarks),
)
