"""Making and lifting rules: the question first, and then the calls."""

from getpass import getuser

from textual.app import App

from edgerec.client import AsyncClient
from edgerec.reports.rules import DeleteRule, GetWhy, PostRule, RuleRow, WrittenRule
from edgerec_tui.dialogs import Confirm
from edgerec_tui.frames import Frame
from edgerec_tui.rule_dialog import RuleDialog
from edgerec_tui.tables import Target


async def change_rules(app: App[None], client: AsyncClient, frame: Frame, target: Target) -> str:
    """Asks what to do with an article. Returns what was done, in words, or nothing. Raises UserError."""
    name, article = frame.name, target.article
    chosen = await app.push_screen_wait(RuleDialog(target.title or article or ""))
    if not (chosen and article):
        return ""
    if chosen.kind:
        rule = WrittenRule(kind=chosen.kind, article=article, end=chosen.end, note=chosen.note, author=_author(frame))
        made = await client.call(PostRule(publisher=name), rule)
        return f"Added: {made.in_a_line()}" + (f"; {made.warning}" if made.warning else "")
    own = [rule for rule in (await client.call(GetWhy(publisher=name, id=article))).rules if rule.article]
    return "; ".join([await _lift(client, frame, rule) for rule in own]) or "It has no rule of its own."


async def lift_rule(app: App[None], client: AsyncClient, frame: Frame, target: Target) -> str:
    """Asks first. Returns what was done, in words, or nothing. Raises UserError."""
    if not (rule := target.rule):
        return ""
    subject = ": ".join(filter(None, (target.title, rule.in_a_line())))
    return await _lift(client, frame, rule) if await app.push_screen_wait(Confirm("Lift this rule?", subject)) else ""


async def _lift(client: AsyncClient, frame: Frame, rule: RuleRow) -> str:
    await client.call(DeleteRule(publisher=frame.name, id=rule.id, author=_author(frame)))
    return f"Lifted: {rule.in_a_line()}"


def _author(frame: Frame) -> str:
    return (frame.me and frame.me.name) or getuser()
