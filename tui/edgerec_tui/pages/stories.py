"""Articles on one event, together."""

from edgerec.reports.articles import GetStories
from edgerec_tui.charts import bar
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Row, panel, target_of
from edgerec_tui.tables import Table


@panel(
    GetStories,
    explains={
        "Story": "Articles on one event. No list spends two slots on one story.",
        "Sources": "How many sites or feeds its articles came from.",
        "Read of late": "Its articles' views together, the latest counting most.",
    },
    is_table=True,
)
def story_list(frame: Frame, canvas: Canvas) -> Drawing:
    stories, empty = frame[GetStories].stories, "None yet: stories need articles with a title or a text."
    table = Table("Its most read article*", "Articles>", "Sources>", "Tags*?", "Read of late#", empty=empty)
    for story in stories:
        table.add(
            canvas.name(story.articles[0]),
            str(story.resonance),
            str(len(story.sources)),
            canvas.muted(", ".join(story.tags[:4])),
            bar(story.votes, stories[0].votes, canvas.palette.primary),
            target=target_of(story.articles[0]),
        )
    return Drawing("Stories, the most read first", table)


@panel(GetStories)
def chosen_story(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("*", ">", has_header=False)
    for story in frame[GetStories].stories:
        if target_of(story.articles[0]) == canvas.chosen.get(story_list):
            for article in story.articles:
                table.add(canvas.name(article), canvas.muted((article.source or "")[:24]), target=target_of(article))
            return Drawing(f"Its articles: {', '.join(story.tags)}" if story.tags else "Its articles", table)
    return Drawing("Its articles", table)


def layout(frame: Frame, is_large: bool) -> list[Row]:
    lines = 10 if is_large else 4
    return [Row({story_list: 1}, weight=1), Row({chosen_story: 1}, least=lines, most=lines)]


PAGE = Page("Stories", layout)
