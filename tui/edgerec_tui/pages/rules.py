"""The editors' rules, and who did what."""

from rich.text import Text

from edgerec.reports.rules import GetRules, RuleRow, WrittenRule
from edgerec.reports.terminal import plain
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Row, day_and_time, panel
from edgerec_tui.tables import Table, Target


def _kind(rule: WrittenRule, canvas: Canvas) -> Text:
    palette = canvas.palette
    colours = {"block": palette.bad, "pin": palette.accent, "boost": palette.good}
    amount = f"#{rule.slot}" if rule.slot else f"{rule.factor:g}x" if rule.factor else rule.life or ""
    return plain(f"{rule.kind} {amount}".strip(), colours.get(rule.kind, ""))


def _subject(rule: WrittenRule, frame: Frame) -> str:
    limits = {
        "category": rule.category,
        "tag": rule.tag,
        "only": rule.categories and ", ".join(rule.categories),
        "never": rule.not_categories and ", ".join(rule.not_categories),
        "premium at most": rule.max_premium,
        "articles at least": rule.min_count,
        "views at least": rule.min_views,
    }
    words = [f"{name} {value}" for name, value in limits.items() if value is not None]
    on = frame[GetRules].titles.get(rule.article, rule.article) if rule.article else "; ".join(words)
    return f"in {rule.widget}: {on}" if rule.widget else on


def _target(rule: WrittenRule, frame: Frame, lifts: RuleRow | None = None) -> Target:
    return Target(rule.article, frame[GetRules].titles.get(rule.article or ""), lifts)


def _state(rule: RuleRow, canvas: Canvas) -> Text:
    if rule.in_force:
        return plain(f"until {day_and_time(rule.end)}" if rule.end else "until lifted")
    start, end = day_and_time(rule.start), day_and_time(rule.end)
    return canvas.muted(
        f"off: {start[:5]}..{end[:5]}" if start and end else f"from {start}" if start else f"ended {end}"
    )


@panel(
    GetRules,
    explains={
        "block, pin": "Out of every list; in a fixed slot. A block beats a pin.",
        "boost, bury": "The article's rank is divided, or multiplied, by the factor.",
        "shelf-life, widget": "How long articles are offered; limits on what one box may hold.",
        "Holds": "Until when a rule is in force. One that is off has not started yet, or has ended.",
    },
    is_table=True,
)
def rules(frame: Frame, canvas: Canvas) -> Drawing:
    report = frame[GetRules]
    table = Table("Rule", "On*", "Holds", "By", "Note*", empty="There is no rule. On any article, r makes one.")
    latest_first = report.rules[::-1]
    for rule in sorted(latest_first, key=lambda rule: not rule.in_force):
        cells = (_kind(rule, canvas), _subject(rule, frame), _state(rule, canvas), rule.author or "")
        table.add(*cells, canvas.muted(rule.note or ""), target=_target(rule, frame, rule))
    latest = f", the latest {len(report.rules):,} of {report.count:,}" if report.count > len(report.rules) else ""
    return Drawing(f"Rules{latest}", table)


@panel(GetRules, explains={"Who did what": "Each rule that was added or lifted, the latest first."}, is_table=True)
def history(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("When", "Who", "Did", "Rule", "On*", "Note*?", empty="Nothing yet.")
    for change in reversed(frame[GetRules].history):
        table.add(
            canvas.muted(day_and_time(change.time)),
            change.author or "",
            "lifted" if change.action == "removed" else change.action,
            _kind(change.rule, canvas),
            _subject(change.rule, frame),
            canvas.muted(change.rule.note or ""),
            target=_target(change.rule, frame),
        )
    return Drawing("Who did what", table)


def layout(frame: Frame, is_large: bool) -> list[Row]:
    return [Row({rules: 1}, least=3, most=20 if is_large else 10), Row({history: 1}, weight=1)]


PAGE = Page("Rules", layout)
