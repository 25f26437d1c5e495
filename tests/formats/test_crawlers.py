import os
import subprocess
import sys

import pytest
from crawleruseragents import CRAWLER_USER_AGENTS_DATA
from support.exports import DESKTOP, GOOGLEBOT, PHONE

from edgerec.formats.capture.traffic.visitors import device_class
from edgerec.formats.crawlers import is_crawler

ANDROID = "Mozilla/5.0 (Linux; Android 15; {}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/142.0.0.0 {}Safari/537.36"


@pytest.mark.parametrize(
    "agent",
    [
        *(GOOGLEBOT, "curl/8.5.0", "Pingdom.com_bot_version_1.4", "Uptime-Kuma/1.23", "ELB-HealthChecker/2.0"),
        *(f"{DESKTOP} {tool}" for tool in ("Chrome-Lighthouse", "GTmetrix", "PTST/240101", "StatusCake", "NewBot/1")),
    ],
)
def test_crawlers_uptime_checkers_and_speed_tools_are_known(agent):
    assert is_crawler(agent)


@pytest.mark.parametrize(
    ("agent", "device"),
    [
        ("", None),
        (DESKTOP, "desktop"),
        (PHONE, "mobile"),
        (PHONE.replace("iPhone", "iPad"), "tablet"),
        (ANDROID.format("SM-X710", ""), "tablet"),
        (ANDROID.format("CUBOT X30", "Mobile "), "mobile"),
        (ANDROID.format("CPH2557 Build/AP3A.240617.008; wv", "Mobile ") + " Instagram 406.0", "mobile"),
        (ANDROID.format("K", "Mobile ") + " MetaIAB Facebook", "mobile"),
    ],
)
def test_browsers_and_in_app_browsers_are_readers(agent, device):
    assert (is_crawler(agent), device_class(agent)) == (False, device)


def test_the_lists_own_examples_are_known_but_for_in_app_browsers():
    agents = [agent for entry in CRAWLER_USER_AGENTS_DATA for agent in entry["instances"]]
    assert all("; wv)" in agent for agent in agents if not is_crawler(agent))


def test_the_list_is_read_in_any_locale():
    code = "from edgerec.formats.crawlers import is_crawler; assert is_crawler('GTmetrix')"
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | ascii_only)


def test_the_command_starts_without_these_readers():
    code = "import sys, edgerec.cli; assert not {'edgerec.formats.capture.traffic', 'apachelogs'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
