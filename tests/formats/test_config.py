import tomllib
from pathlib import Path

import pytest

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config
from edgerec.domain.times import DAY, HOUR
from edgerec.engine import Engine
from edgerec.formats.config import load_config

EXAMPLE = Path(__file__).parents[2] / "config.toml"


def test_the_example_shows_every_setting_at_its_default():
    assert load_config(EXAMPLE) == Config()
    tables = tomllib.loads(EXAMPLE.read_text())
    assert set(tables) == set(Config.__struct_fields__) - {"publishers", "experiments", "feeds"}
    for name, table in tables.items():
        assert set(table) == set(getattr(Config(), name).__struct_fields__)


def test_a_publisher_overrides_the_defaults(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text('\ufeff[defaults]\r\nmax_age = "7d"\r\n[publishers.1677]\r\nfresh_for = "1.5h"\r\n')
    config = load_config(path)
    assert (config.of("1677").max_age, config.of("1677").fresh_for) == (7 * DAY, 1.5 * HOUR)
    assert config.of("other").fresh_for == 72 * HOUR


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[server]\nprot = 1", "server: there is no setting `prot`"),
        ("[server]\nport = 99999", "server.port"),
        ("[server\n", "line 1"),
        ("[defaults]\nmax_age = 14", "defaults.max_age: 14 is not a length of time"),
        ("[publishers.news]\ntimezone = 'Mars'", "publishers.news: 'Mars' is not a time zone"),
        ("[publishers.news]\nstrategy = 'best'", "there is no strategy 'best'"),
        ("[defaults]\ntrend_window = '48h'", "trend_window may be 24h at most"),
        ("publishers = 3", "publishers"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    path = tmp_path / "config.toml"
    path.write_text(text)
    with pytest.raises(UserError, match=message):
        Engine(load_config(path))
