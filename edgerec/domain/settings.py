"""Every setting and its default. config.toml describes each one, and a test keeps the two alike."""

import re
from ipaddress import ip_network
from itertools import combinations
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct, field
from msgspec.structs import asdict, force_setattr, replace

from edgerec.domain.errors import quoted
from edgerec.domain.languages import language_code
from edgerec.domain.times import DAY, HOUR, MINUTE, SECOND, Span

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,40}\Z")]
Share = Annotated[float, Meta(ge=0, le=1)]
Sections = Literal["any", "same", "other"]
Clock = Literal["wall", "events"]
Count = Annotated[int, Meta(ge=1)]
Weight = Annotated[float, Meta(ge=0, le=1000)]
SignedWeight = Annotated[float, Meta(ge=-1000, le=1000)]
Key = Annotated[str, Meta(pattern=r"^([!-~]{16,})?\Z")]
EditorKey = Annotated[str, Meta(pattern=r"^[!-~]{16,}\Z")]
EditorName = Annotated[str, Meta(min_length=1, max_length=100)]
Right = Literal["read", "write", "edit"]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of the config file. An unknown key is an error, so that a typo cannot pass for a setting."""


class ServerSettings(Section, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8080
    data_dir: str = "edgerec-data"
    clock: Clock = "wall"
    client_timeout: Span = Span(10 * SECOND)
    idle_timeout: Span = Span(75 * SECOND)
    browser_rate: Count = 5
    trusted_proxies: tuple[str, ...] = ()
    client_ip_header: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]*\Z")] = ""

    def __post_init__(self) -> None:
        for network in self.trusted_proxies:
            ip_network(network)


class StorageSettings(Section, frozen=True):
    journal_age: Span = Span(14 * DAY)
    journal_bytes: Count = 5 * 2**30
    segment_bytes: Count = 16 * 2**20
    snapshot_events: Count = 200_000
    snapshot_work: Span = Span(1500)
    snapshot_every: Span = Span(10 * MINUTE)


class LogSettings(Section, frozen=True):
    """The shared log of replicas. With no `url`, the server stands alone."""

    url: Annotated[str, Meta(pattern=r"^((nats|tls)://\S+)?\Z")] = ""
    name: Name = "edgerec"
    publishers: tuple[str, ...] = ()
    credentials: str = ""
    tls_ca: str = ""
    tls_cert: str = ""
    tls_key: str = ""


class Limits(Section, frozen=True):
    """What one message may hold, and how many publishers one server takes."""

    body_bytes: Count = 8 * 2**20
    batch_events: Count = 10_000
    message_bytes: Count = 2 * 2**20
    message_values: Count = 25_000
    id_length: Count = 512
    label_length: Count = 2048
    text_length: Count = 200_000
    list_length: Count = 200
    exclude: Count = 1000
    boxes: Count = 20
    ranked: Count = 500
    nesting: Count = 16
    limit: Count = 100
    publishers: Count = 1000
    rules: Count = 10_000
    rule_bytes: Count = 2**15


class Topic(Section, frozen=True):
    """Words or phrases, of which an article must have any, all or none."""

    any: tuple[str, ...] = ()
    all: tuple[str, ...] = ()
    none: tuple[str, ...] = ()


class PropertyWeights(Section, frozen=True):
    """How one tag weighs an article's properties in `for-you`."""

    affinity: SignedWeight = 1
    freshness: SignedWeight = 1
    resonance: SignedWeight = 1
    popularity: SignedWeight = 4
    sources: SignedWeight = 0
    length: SignedWeight = 0
    shares: SignedWeight = 0
    video: SignedWeight = 0


class FeedIds(Section, frozen=True):
    """How a feed's entry maps to the id that its article has in the traffic."""

    id_from: Literal["id", "url"] = "id"
    id_pattern: str = ""

    def __post_init__(self) -> None:
        try:
            re.compile(self.id_pattern)
        except re.error as error:
            raise ValueError(f"id_pattern is not a regular expression: {error}") from None


class FeedSettings(FeedIds, frozen=True, kw_only=True):
    publisher: Annotated[str, Meta(min_length=1)]
    url: Annotated[str, Meta(pattern=r"^https?://([^/?#\s]*@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?([/?]\S*)?$")]
    every: Span = Span(2 * MINUTE)
    timeout: Span = Span(20 * SECOND)
    max_bytes: Count = 10 * 2**20


class PublisherSettings(Section, frozen=True):
    strategy: str = "blend"
    timezone: str = "UTC"
    team: str | int = ""
    origins: tuple[Annotated[str, Meta(pattern=r"^https?://[a-z0-9.\[\]:-]+\Z")], ...] = ()
    read_pages: bool = True
    page_rate: Annotated[float, Meta(gt=0, le=1000)] = 5
    recheck_every: Span = Span(3 * MINUTE)
    browser_votes: Annotated[int, Meta(ge=1, le=255)] = 3
    read_key: Key = ""
    write_key: Key = ""
    editor_keys: dict[EditorName, EditorKey] = field(default_factory=dict)
    stale_after: Span = Span(10 * MINUTE)
    fresh_for: Span = Span(72 * HOUR)
    max_age: Span = Span(14 * DAY)
    still_read: Annotated[int, Meta(ge=0, le=1000)] = 50
    sections: Sections = "any"
    explore: Share = 0.2
    trend_window: Span = Span(6 * HOUR)
    trend_k: Weight | Literal["fitted"] = "fitted"
    half_life: Span = Span(HOUR)
    finish_weight: Weight = 5
    like_weight: Weight = 5
    share_weight: Weight = 10
    bot_reads: Count = 100
    active_articles: Annotated[int, Meta(ge=16, le=65_000)] = 2048
    learn_share: Share = 0.2
    learn_every: Span = Span(SECOND // 2)
    view_window: Count = 2000
    click_window: Span = Span(HOUR)
    analytics_for: Span = Span(8 * DAY)
    attribution_window: Span = Span(30 * MINUTE)
    request_lifetime: Span = Span(DAY)
    history_length: Count = 200
    reader_lifetime: Span = Span(14 * DAY)
    max_readers: Count = 1_000_000
    max_reader_bytes: Count = 2**30
    max_articles: Count = 100_000
    max_article_bytes: Count = 2**30
    max_event_ids: Count = 200_000
    max_teams: Count = 100
    max_categories: Count = 1000
    max_regions: Count = 1000
    max_referrers: Count = 200
    max_devices: Count = 50
    max_widgets: Count = 40
    max_analysed: Count = 20_000
    language: str = ""
    gazetteer: dict[Literal["person", "place", "organisation", "other"], tuple[str, ...]] = field(default_factory=dict)
    topics: dict[str, Topic] = field(default_factory=dict)
    tag_weights: dict[str, PropertyWeights] = field(default_factory=dict)

    def __post_init__(self) -> None:
        force_setattr(self, "tag_weights", {tag.casefold(): weights for tag, weights in self.tag_weights.items()})
        if self.bot_reads >= self.history_length:
            raise ValueError("history_length must be above bot_reads, or no bot could be noticed")
        if self.trend_window > DAY:
            raise ValueError("trend_window may be 24h at most")
        if self.language and not language_code(self.language):
            raise ValueError(f'{quoted(self.language)} is not a known language: use a code such as "de"')
        try:
            ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f'{quoted(self.timezone)} is not a time zone such as "Europe/Berlin"') from None

    def all_keys(self) -> list[tuple[str, Right, str | None]]:
        """Each key, its right, and an editor's name."""
        shared: list[tuple[str, Right, str | None]] = [(self.read_key, "read", None), (self.write_key, "write", None)]
        return [each for each in shared if each[0]] + [(key, "edit", name) for name, key in self.editor_keys.items()]

    def action_weight(self, action: str) -> float:
        """In views."""
        return {"finish": self.finish_weight, "like": self.like_weight, "share": self.share_weight}.get(action, 0)


class Arm(Section, frozen=True):
    """Its share of readers, and the settings in which it differs. Only those that act at the lookup can."""

    share: Annotated[float, Meta(gt=0, le=1e6)] = 1
    strategy: str | None = None
    fresh_for: Span | None = None
    max_age: Span | None = None
    still_read: Annotated[int, Meta(ge=0, le=1000)] | None = None
    sections: Sections | None = None
    explore: Share | None = None

    def applied_to(self, settings: PublisherSettings) -> PublisherSettings:
        own = {name: value for name, value in asdict(self).items() if value is not None and name != "share"}
        return replace(settings, **own)


class Experiment(Section, frozen=True):
    arms: Annotated[dict[Name, Arm], Meta(min_length=2, max_length=20)]
    # With none, it runs for every publisher, or in every widget.
    publisher: str | None = None
    widget: str | None = None
    mode: Literal["split", "bandit"] = "split"
    memory: Annotated[int, Meta(ge=100)] = 30_000


class Config(Section, frozen=True):
    server: ServerSettings = field(default_factory=ServerSettings)
    storage: StorageSettings = field(default_factory=StorageSettings)
    log: LogSettings = field(default_factory=LogSettings)
    limits: Limits = field(default_factory=Limits)
    defaults: PublisherSettings = field(default_factory=PublisherSettings)
    publishers: dict[str, PublisherSettings] = field(default_factory=dict)
    feeds: tuple[FeedSettings, ...] = ()
    experiments: dict[Name, Experiment] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.defaults.all_keys():
            raise ValueError("keys belong in a publisher's own table, not in [defaults]")
        keys = [key for each in self.publishers.values() for key, _, _ in each.all_keys()]
        if len(set(keys)) < len(keys):
            raise ValueError("two keys are the same: each must be different")
        for (name, one), (other_name, other) in combinations(self.experiments.items(), 2):
            share_publisher = one.publisher == other.publisher or None in (one.publisher, other.publisher)
            if share_publisher and one.widget == other.widget:
                raise ValueError(f"experiments {name} and {other_name} claim the same requests: give each a widget")

    def experiments_of(self, publisher: str) -> dict[str, Experiment]:
        return {name: each for name, each in self.experiments.items() if each.publisher in (None, publisher)}

    def every_publisher(self) -> list[PublisherSettings]:
        return [self.defaults, *self.publishers.values()]

    def has_feed(self, publisher: str) -> bool:
        return any(feed.publisher == publisher for feed in self.feeds)

    def of(self, publisher: str) -> PublisherSettings:
        return self.publishers.get(publisher, self.defaults)


def overridden(config: Config, **settings: object) -> Config:
    """With these settings for every publisher."""
    publishers = {name: replace(own, **settings) for name, own in config.publishers.items()}
    return replace(config, defaults=replace(config.defaults, **settings), publishers=publishers)
