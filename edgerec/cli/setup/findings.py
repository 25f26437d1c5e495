"""What `edgerec doctor` has to say."""

from typing import Literal

from msgspec import Struct

Check = Literal["config", "folder", "server", "clock", "feeds", "pages", "origins", "proxy", "views"]
Level = Literal["ok", "warning", "problem"]
RELOAD = "reload the server (SIGHUP, or systemctl reload edgerec)"


class Finding(Struct, frozen=True):
    check: Check
    # Only a problem changes the exit status.
    level: Level
    text: str
    advice: str = ""
