"""The gate before the journal: stamps events with the clock, and refuses those that would do harm.

Whatever has passed is applied for good, so a journal opens whole under any later config.
"""

from msgspec.structs import replace

from edgerec.domain.errors import BadInput, NotFound, quoted
from edgerec.domain.events import (
    UNSTAMPED,
    AnyEvent,
    ArticleUpdate,
    Click,
    Erasure,
    Merge,
    PublisherRemoval,
    RuleChange,
    View,
    reader_hash,
)
from edgerec.domain.rules import Rule
from edgerec.domain.settings import Clock
from edgerec.domain.times import LEAST_MILLISECONDS, MAX_SKEW, iso
from edgerec.domain.wording import nearest
from edgerec.engine import Engine
from edgerec.engine.publisher import Publisher
from edgerec.kernels.hints import hint_of
from edgerec.readers import anonymous, event_key, ids_in
from edgerec.readers.pending_merges import PendingMerges

# These do not say what time it is on the site.
_TIMELESS = {RuleChange, Erasure}
MOST_IDS = 1000


class Admission:
    def __init__(self, engine: Engine, clock: Clock) -> None:
        self._engine = engine
        self._clock = clock
        # Runs ahead of the engine while events wait for the disk.
        self._newest: dict[str, int] = {}
        self._merges = PendingMerges()
        # How often each publisher's time had gone back when `_newest` last followed it.
        self._returns: dict[str, int] = {}
        self._served_here = set(engine.config.log.publishers)

    def now(self, publisher: str, wall: int) -> int:
        """The time at which a publisher's requests are answered."""
        if self._clock == "events" and publisher in self._engine.publishers:
            return self._engine.publishers[publisher].now or wall
        return wall

    def knows(self, publisher: str) -> bool:
        engine = self._engine
        return publisher in engine.publishers or (publisher in self._newest and not engine.is_removed(publisher))

    def forget(self, publisher: str) -> None:
        self._newest.pop(publisher, None)
        self._returns.pop(publisher, None)

    def check_served_here(self, publisher: str) -> None:
        if self._served_here and publisher not in self._served_here:
            raise BadInput("wrong replica", f"this replica does not serve {quoted(publisher)} (log.publishers)", 421)

    def admit_publisher(self, publisher: str) -> None:
        if publisher not in self._newest:
            self.check_served_here(publisher)
            most = self._engine.config.limits.publishers
            if not self.knows(publisher) and len({*self._newest, *self._engine.publishers}) >= most:
                raise BadInput("over a limit", f"a new publisher is over the limit of {most} (limits.publishers)")
            self._newest[publisher] = UNSTAMPED

    def admit(self, event: AnyEvent, wall: int) -> AnyEvent:
        time, publisher = event.time, event.publisher
        if time > wall + MAX_SKEW:
            raise BadInput(
                "in the future",
                f"{iso(time)} is over 5 minutes ahead of this machine's clock: "
                "check the sender's clock and time zone, or leave `time` out",
            )
        known = self._engine.publishers.get(publisher)
        if UNSTAMPED != time < LEAST_MILLISECONDS and (time < 0 or (known and known.now > 2 * LEAST_MILLISECONDS)):
            raise BadInput("bad time", f"{iso(time)} is an unset date: send the real time, or leave `time` out")
        if self._clock == "wall" and UNSTAMPED < time < wall - (max_age := self._engine.config.of(publisher).max_age):
            raise BadInput(
                "too old",
                f"{iso(time)} is older than max_age ({max_age}): to play an old capture, "
                "start the server with --clock events, or replay with --as-now",
            )
        if publisher not in self._newest:
            self.admit_publisher(publisher)
        if type(event) is Merge:
            self._check_room(event, known, wall)
        if known and known.registry.last_erasure:
            event = _without_erased(event, known)
        if known and self._clock == "events" and self._returns.get(publisher, 0) != known.leaps.returns:
            self._returns[publisher], self._newest[publisher] = known.leaps.returns, known.now
        newest = self._newest[publisher]
        if time == UNSTAMPED:
            event = self._stamped(event, newest, wall)
        elif time > newest and type(event) not in _TIMELESS:
            self._newest[publisher] = time
        return event

    def without_known_keywords(self, view: View) -> View:
        """Every ORP impression repeats its article's keywords, and would double the journal."""
        known = self._engine.publishers.get(view.publisher)
        return (
            replace(view, vector=None)
            if known and known.catalogue.identify(view.article) in known.features.content.library.analyses
            else view
        )

    def admit_rule(self, name: str, rule: Rule, now: int) -> Rule:
        """Returns it with its article named by id."""
        self.check_served_here(name)
        self._check_spelling(name)
        publisher, most = self._engine.publisher(name), self._engine.config.limits.rules
        if publisher.rules.knows(rule.id):
            raise _repeated(rule)
        if len(publisher.rules.by_id) >= most:
            raise BadInput("over a limit", f"the number of rules is over the limit of {most} (limits.rules)")
        if rule.end and rule.end <= now:
            raise BadInput("bad field", f"`end` is in the past: it is now {iso(now, publisher.zone)}")
        self.admit_publisher(name)
        return replace(rule, article=rule.article and publisher.catalogue.identify(rule.article))

    def check_rule_made(self, name: str, rule: Rule) -> None:
        """Once it is applied. Of two with one id that were admitted at once, here or on a replica, the first stands."""
        publisher = self._engine.publisher(name)
        identify = publisher.catalogue.identify
        made = next((entry.rule for entry in reversed(publisher.rules.history) if entry.rule.id == rule.id), rule)
        if len({replace(each, article=each.article and identify(each.article)) for each in (made, rule)}) > 1:
            raise _repeated(rule)

    def admit_removal(self, name: str, rule_id: str, author: str | None, now: int) -> RuleChange:
        self.check_served_here(name)
        if rule_id not in self._engine.publisher(name).rules.by_id:
            raise NotFound(f"there is no rule {quoted(rule_id)}")
        return RuleChange(publisher=name, time=now, removes=rule_id, author=author)

    def admit_erasure(self, name: str, reader: str, now: int) -> Erasure:
        """The journal may hold a reader that memory has long let go, so an unknown one is erased all the same."""
        self.check_served_here(name)
        if not self.knows(name):
            raise NotFound(f"there is no publisher {quoted(name)}")
        # A sender's clock may run ahead, and a retry of its events must count as earlier.
        time = max(now, self._engine.publisher(name).now)
        return Erasure(publisher=name, time=time, hash=reader_hash(name, reader), hint=hint_of(reader))

    def admit_publisher_removal(self, name: str, wall: int) -> PublisherRemoval:
        """One that has been removed may be named again, by whoever did not hear that it was."""
        self.check_served_here(name)
        if name not in (held := self._engine.publishers) and not self._engine.is_removed(name):
            hint = f"the nearest is {quoted(nearest(name, held))}" if held else "the server has none"
            raise NotFound(f"there is no publisher {quoted(name)}; {hint}")
        return PublisherRemoval(publisher=name, time=wall)

    def with_arm(self, event: AnyEvent) -> AnyEvent:
        """Writes into a click all that a bandit learns from it, as the `served` events that tell it may be lost."""
        if type(event) is Click and (known := self._engine.publishers.get(event.publisher)):
            reader, article = (
                known.readers.kept_ids.get(event.reader, event.reader),
                known.catalogue.identify(event.article),
            )
            earner = (
                event
                if event.strategy
                else known.attributor.list_clicked(replace(event, reader=reader, article=article))
            )
            if earner and earner.arm and (requests := known.experiments.bandit_requests(earner.arm)):
                return replace(event, strategy=earner.strategy, arm=earner.arm, requests=requests)
        return event

    def _check_room(self, merge: Merge, known: Publisher | None, wall: int) -> None:
        """No alias is ever dropped while its reader is held, since an erasure may name it."""
        readers, most = known.readers if known else None, self._engine.config.of(merge.publisher).max_readers
        if known and len(known.readers.kept_ids) >= max(most, MOST_IDS) // (2 if merge.is_crowded else 1):
            raise BadInput("over a limit", "there is no room for more merged ids (max_readers)")
        if not self._merges.join(merge.publisher, readers, (merge.reader, merge.alias), MOST_IDS, wall):
            raise BadInput("over a limit", f"a reader may have {MOST_IDS} ids at most")

    def _check_spelling(self, name: str) -> None:
        """A rule may come before the first event of a publisher that the config names, or of a server's first one."""
        if self.knows(name):
            return
        config = self._engine.config
        named = {*config.publishers, *self._served_here, *(feed.publisher for feed in config.feeds)}
        named |= {each.publisher for each in config.experiments.values() if each.publisher}
        named |= {other for other, publisher in self._engine.publishers.items() if publisher.now}
        if named and name not in named:
            raise NotFound(
                f"there is no publisher {quoted(name)}; the nearest is {quoted(nearest(name, named))}. "
                "For a new one, send an event first, or give it a table in the config file"
            )

    def _stamped(self, event: AnyEvent, newest: int, wall: int) -> AnyEvent:
        known = self._engine.publishers.get(event.publisher)
        if self._clock == "wall":
            # It is the latest word, even after an erasure or a description that is dated ahead.
            if known and wall < known.registry.last_erasure and known.registry.erased_since(ids_in(event), wall):
                wall = known.registry.last_erasure
            latest = (
                known.catalogue.description_of(event.article).described_at
                if known and isinstance(event, ArticleUpdate)
                else 0
            )
            return replace(event, time=max(wall, latest))
        if newest := max(newest, known.now if known and not known.is_provisional else 0):
            return replace(event, time=newest)
        return (
            replace(event, time=wall, is_provisional=True)
            if isinstance(event, ArticleUpdate)
            else replace(event, time=wall)
        )


def _without_erased(event: AnyEvent, known: Publisher) -> AnyEvent:
    """An event from before its reader's erasure, or a repeat of one, counts with no reader."""
    if event.event_id and event_key(event.event_id) in known.event_ids:
        since = 0
    elif UNSTAMPED < event.time <= known.registry.last_erasure:
        since = event.time
    else:
        return event
    return anonymous(event) if known.registry.erased_since(ids_in(event), since) else event


def _repeated(rule: Rule) -> BadInput:
    return BadInput("repeated rule", f"a rule with the id {quoted(rule.id)} has been made already", 409)
