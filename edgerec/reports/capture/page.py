"""The report as one web page that needs nothing else."""

from jinja2 import Environment, PackageLoader
from msgspec.structs import asdict

from edgerec.reports.capture import PublisherAnalysis
from edgerec.reports.capture.figures import draw_all
from edgerec.reports.capture.tables import introduction, tables
from edgerec.reports.terminal import printable

# Each takes a few seconds to draw.
PUBLISHERS_WITH_FIGURES = 10


def render_page(reports: list[PublisherAnalysis], problems: list[str]) -> str:
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    environment.filters["printable"] = printable
    sections = [
        {
            **asdict(report),
            "introduction": introduction(report),
            "tables": list(tables(report)),
            "figures": draw_all(report) if number < PUBLISHERS_WITH_FIGURES else None,
        }
        for number, report in enumerate(reports)
    ]
    return environment.get_template("page.html").render(sections=sections, problems=problems)
