"""Keeps network addresses and user agents out of messages."""

import re

is_private = re.compile(
    r"""(?:[0-9]{1,3}\.){3}[0-9]                         # IPv4
      | [0-9a-fA-F]::|::[0-9a-fA-F]|(?::[0-9a-fA-F]{1,4}){5}  # IPv6
      | Mozilla|[A-Za-z]/[0-9]+\.[0-9]                   # A product and its version""",
    re.VERBOSE,
).search
# What `quoted` writes: a string that may be cut short.
_QUOTED = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*(?:\1|$)""")


def redacted(reason: str) -> str:
    return _QUOTED.sub(lambda text: "(text not shown)" if is_private(text[0]) else text[0], reason)
