"""Articles on one event, together."""

from edgerec.reports.articles import GetStories
from edgerec.reports.terminal import plain
from edgerec_tui.drawing import Canvas, Drawing, bar, grid, in_view, name_of, note
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Page, Row


def story_list(frame: Frame, canvas: Canvas) -> Drawing:
    stories = frame[GetStories].stories
    if not stories:
        return Drawing("Stories", note("None yet: stories need articles with a title or a text.", canvas))
    table = grid("", "Its most read article*", "Articles>", "Sources>", "Read of late", canvas=canvas)
    for is_chosen, story in in_view(stories, frame.choice.row, canvas.height - 1):
        table.add_row(
            "▸" if is_chosen else " ",
            name_of(story.articles[0], "bold" if is_chosen else ""),
            str(story.resonance),
            str(len(story.sources)),
            bar(story.votes / (stories[0].votes or 1), canvas.width // 6, canvas.palette.primary),
        )
    return Drawing("Stories, the most read first", table)


def chosen_story(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("*", ">")
    for story in frame[GetStories].stories[frame.choice.row :][:1]:
        for article in story.articles:
            table.add_row(name_of(article), plain((article.source or "")[:24], canvas.palette.muted))
        return Drawing(", ".join(story.tags) or "Its articles", table)
    return Drawing("Its articles", table)


PAGE = Page(
    "Stories",
    "Articles on one event form a story, and no list spends two slots on one. Below are the chosen story's tags "
    "and articles.",
    (Row("", (story_list,)), Row("six", (chosen_story,))),
    extra=(GetStories,),
    articles=lambda frame: [story.articles[0] for story in frame[GetStories].stories],
)
