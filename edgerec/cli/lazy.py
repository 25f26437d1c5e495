"""A group of commands that imports a command's module only when that command runs."""

from pkgutil import resolve_name
from typing import Any, ClassVar

from typer import Typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command, get_group


class LazyGroup(TyperGroup):
    # By name: its function or Typer app in this package, as "module:name", and its line in the list of commands.
    COMMANDS: ClassVar[dict[str, tuple[str, str]]]

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, summary) in self.COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in self.COMMANDS:
            self.add_command(_load(args[0], self.COMMANDS[args[0]][0]), args[0])
        return super().resolve_command(ctx, args)


def _load(name: str, place: str) -> Any:
    found = resolve_name(f"edgerec.cli.{place}")
    if isinstance(found, Typer):
        return get_group(found)
    app = Typer(add_completion=False, rich_markup_mode=None)
    app.command(name)(found)
    return get_command(app)
