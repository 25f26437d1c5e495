"""The reports that are routes of the API."""

from typing import Any

from edgerec.reports.articles import GetArticle, GetArticleByQuery, GetStories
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

REPORTS: tuple[type[ReportCall[Any]], ...] = (
    *(GetStats, GetHours, GetPatterns, GetContest, GetWidgets, GetExperiments, GetTrends),
    *(GetAudience, GetArticles),
    *(GetArticle, GetArticleByQuery, GetStories, GetReader, GetRules, GetWhy, GetMarks),
)
