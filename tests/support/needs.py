import os

import pytest


def need(present, what):
    """Skips a test that lacks something, except under .ci/run, which installs it all."""
    if not present:
        (pytest.fail if os.environ.get("TOOLS_ARE_INSTALLED") else pytest.skip)(f"needs {what}")
