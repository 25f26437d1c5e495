"""The report as one web page that needs nothing else."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from edgerec.reports.capture import CURVE, PublisherAnalysis
from edgerec.reports.capture.sections import introduction, sections
from edgerec.reports.terminal import printable

# A day's panels are most of the page's bytes.
PUBLISHERS_WITH_DAYS = 10
# Persian, Thai and emoji need the joiners and break marks that a terminal is spared.
_BETWEEN_JOINERS = re.compile("[^\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}-\N{RIGHT-TO-LEFT MARK}]+")


def render_page(reports: list[PublisherAnalysis], problems: list[str]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters["legible"] = _legible
    publishers = [
        {
            "name": report.publisher,
            "by": report.by,
            "introduction": introduction(report),
            "sections": list(sections(report, with_day=number < PUBLISHERS_WITH_DAYS)),
            "has_day": number < PUBLISHERS_WITH_DAYS,
        }
        for number, report in enumerate(reports)
    ]
    return environment.get_template("page.html").render(publishers=publishers, problems=problems, ranks=CURVE)


def _legible(text: str) -> str:
    return _BETWEEN_JOINERS.sub(lambda run: printable(run[0]), text)
