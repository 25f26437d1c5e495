"""Writes the short config of `edgerec init`. What a site said goes only into quoted values, never into a comment."""

import json
import os
import pwd
import secrets
import tomllib
from pathlib import Path

from edgerec.cli.setup.survey import Survey
from edgerec.domain.errors import UserError
from edgerec.formats.config import parse_config
from edgerec.store.folder import private

_TEMPLATE = """\
# This file holds keys: keep it private. The config.toml of edgerec's source lists every setting.

[server]
port = {port}
data_dir = {data_dir}
# Behind a CDN, the header in which it names the client:
# client_ip_header = "CF-Connecting-IP"

[publishers.{key}]
# The sites whose pages may show the box.
origins = [{origins}]
# Where the reports' days begin, such as "Europe/Berlin".
timezone = {timezone}
# Of articles that name none; if empty, it is guessed.
language = {language}
# For your own code. The tag needs neither.
read_key = {read_key}
write_key = {write_key}
# Each signs in to /desk. Give every editor one.
editor_keys = {{ editor = {editor_key} }}
"""
_FEED = "[[feeds]]\npublisher = {publisher}\nurl = {url}\n"


def config_text(survey: Survey, publisher: str, port: int, data_dir: Path, timezone: str) -> str:
    """Raises UserError unless the server would take it."""
    name = _string(publisher)
    text = _TEMPLATE.format(
        port=port,
        data_dir=_string(str(data_dir)),
        key=publisher if publisher.isascii() and publisher.replace("-", "").isalnum() else name,
        origins=", ".join(map(_string, survey.origins)),
        timezone=_string(timezone),
        language=_string(survey.language or ""),
        **{key: _string(secrets.token_hex(16)) for key in ("read_key", "write_key", "editor_key")},
    )
    text += "".join("\n" + _FEED.format(publisher=name, url=_string(feed.url)) for feed in survey.feeds)
    if not survey.feeds:
        example = _FEED.format(publisher=name, url='"https://www.news.example/rss"')
        text += "\n# A feed brings an article in before its first view.\n"
        text += "".join(f"# {line}\n" for line in example.split("\n") if line)
    try:
        parse_config(tomllib.loads(text.encode().decode()))
    except UnicodeEncodeError:
        raise UserError("a config can hold only UTF-8 text: choose another folder or name") from None
    return text


def write_new(path: Path, text: str, owner: pwd.struct_passwd | None) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "x", encoding="utf-8", opener=private) as file:
            try:
                if owner:
                    # Whatever root's umask is, the service has to get in.
                    path.parent.chmod(0o755)
                    os.fchown(file.fileno(), owner.pw_uid, owner.pw_gid)
                file.write(text)
                file.flush()
            except OSError:
                path.unlink()
                raise
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def _string(text: str) -> str:
    """A JSON string is a TOML one, but for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
