"""`edgerec init`."""

import asyncio
import html
import os
import pwd
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option
from yarl import URL

from edgerec.cli import locations
from edgerec.domain.errors import UserError
from edgerec.domain.settings import ServerSettings
from edgerec.reports.terminal import printable

if TYPE_CHECKING:
    from edgerec.cli.setup.survey import Survey

DEFAULTS = ServerSettings()


def init(
    url: Annotated[str, Argument(metavar="URL", help="The site's home page.")],
    config: Annotated[
        Path | None,
        Option("--config", envvar="EDGEREC_CONFIG", metavar="FILE", help="The file to write. [default: edgerec.toml]"),
    ] = None,
    system: Annotated[bool, Option("--system", help="Write the systemd service's config instead.")] = False,
    publisher: Annotated[str | None, Option(metavar="NAME", help="[default: from the site's host]")] = None,
    timezone: Annotated[str, Option(metavar="ZONE", help="The newsroom's, such as Europe/Berlin.")] = "UTC",
    port: Annotated[int, Option(min=1, max=65535, help="The server's.")] = DEFAULTS.port,
    public: Annotated[str | None, Option(metavar="URL", help="Where readers will reach the server.")] = None,
    offline: Annotated[bool, Option("--offline", help="Do not read the site.")] = False,
) -> None:
    """Write a config for a site: its origins, language and feeds, and fresh keys."""
    from edgerec.cli.setup.new_config import config_text, write_new
    from edgerec.cli.setup.survey import Survey, origin_of, survey_site
    from edgerec.cli.setup.visitor import is_private, web_address
    from edgerec.server.pages.site import Unreadable

    if system and config:
        raise UserError("choose one of --system and --config")
    address, public_url = web_address(url), web_address(public) if public else None
    path = locations.SYSTEM_CONFIG if system else config or locations.LOCAL_CONFIG
    if os.path.lexists(path):
        raise UserError(f"{path} exists and is left as it is: edit it, or name a new file with --config")
    owner = _service_user() if system else None
    try:
        survey = Survey([origin_of(address)]) if offline else asyncio.run(survey_site(address))
    except Unreadable as error:
        raise UserError(
            f"cannot read {address}: {error}; check the address, or add --offline to write a config without its feeds"
        ) from None
    site = URL(survey.origins[0])
    name = publisher or _name_of(site)
    # An absolute folder is the same one wherever a command is run.
    data_dir = locations.SYSTEM_DATA if system else path.absolute().parent / DEFAULTS.data_dir
    write_new(path, config_text(survey, name, port, data_dir, timezone), owner)

    local = locations.local_url(ServerSettings(port=port))
    server = (
        str(public_url).rstrip("/") if public_url else local if is_private(site) else f"https://recs.{_domain(site)}"
    )
    flag = f" --config {shlex.quote(str(config))}" if config and config != locations.LOCAL_CONFIG else ""
    if system and (here := locations.hides_service()):
        flag = f" --config {path}"
        survey.warnings.append(f"Commands in this folder go by {here}. For the service, run them in another.")
    lines = [
        f"Wrote {path}, with fresh keys.",
        *_findings(survey, name, timezone, offline),
        "",
        "Put this tag in the article template, where the box should be:",
        f'  <script src="{html.escape(server)}/widget.js" data-publisher="{html.escape(name)}" async></script>',
        *([] if server == local else [f"{server} stands for your proxy, which passes requests on to {local}."]),
        f"Editors sign in at {server}/desk, with a key from editor_keys.",
        "",
        "Next, start the server:",
        "  sudo systemctl enable --now edgerec" if system else f"  edgerec serve{flag}",
        f"Then `{'sudo ' * system}edgerec doctor{flag}` checks it.",
    ]
    print("\n".join(map(printable, lines)))


def _findings(survey: "Survey", name: str, timezone: str, offline: bool) -> list[str]:
    feeds = [f"{feed.url} ({len(feed.articles):,} articles)" for feed in survey.feeds]
    missing = "not looked for" if offline else "none found"
    rows = [
        ("Publisher", name),
        ("Origins", ", ".join(survey.origins)),
        ("Language", survey.language or f"{missing}, so it is guessed for each article"),
        ("Time zone", timezone),
        *(("Feed", each) for each in feeds or [f"{missing}, so each article is read from its page at its first view"]),
    ]
    return [*(f"  {label:<11}{text}" for label, text in rows), *(f"warning: {each}" for each in survey.warnings)]


def _domain(site: URL) -> str:
    return re.sub(r"^www\d*\.", "", site.raw_host or "")


def _name_of(site: URL) -> str:
    found = re.match(r"(?!xn--)([a-z][a-z0-9-]*)\.", _domain(site))
    return found[1] if found else "news"


def _service_user() -> pwd.struct_passwd:
    if os.geteuid():
        raise UserError(f"--system writes {locations.SYSTEM_CONFIG}: run it with sudo")
    try:
        return pwd.getpwnam(locations.SYSTEM_USER)
    except KeyError:
        raise UserError(f"add the service's user first: useradd --system {locations.SYSTEM_USER}") from None
