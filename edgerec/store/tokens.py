"""Reads the server's tokens."""

from pathlib import Path

from edgerec.domain.errors import UserError

TOKEN_FILE, ORP_TOKEN_FILE = "token", "orp-token"
TOKEN_VARIABLES = {TOKEN_FILE: "EDGEREC_TOKEN", ORP_TOKEN_FILE: "EDGEREC_ORP_TOKEN"}


def read_token(path: Path) -> str:
    try:
        return checked_token(path.read_text(encoding="utf-8-sig"), str(path))
    except OSError as error:
        raise UserError(
            f"cannot read the token at {path}: {error.strerror}; set EDGEREC_TOKEN, --data-dir or --token-file"
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"the token at {path} is not UTF-8 text") from None


def checked_token(token: str, origin: str) -> str:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise UserError(f"{origin} must hold a token: one line of ASCII characters")
    return token
