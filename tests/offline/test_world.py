from hashlib import sha256

from support.experiment_trials import START

from edgerec.domain.events import Click
from edgerec.domain.times import HOUR
from edgerec.offline.simulation.driver import Simulation
from edgerec.offline.simulation.world import World


class Silent:
    """Offers nothing, so that a run depends on the world alone."""

    def __init__(self):
        self.events = []

    async def send(self, events, on_refusal):
        self.events += events

    async def ask(self, served):
        return served


async def clicks(**options):
    target = Silent()
    await Simulation(World(0, START, 100, **options)).run(target, START + 24 * HOUR)
    return [(event.time, event.reader, event.article) for event in target.events if type(event) is Click]


async def test_a_seed_keeps_its_clicks_so_that_figures_can_be_compared_between_versions():
    assert sha256(repr(await clicks()).encode()).hexdigest()[:12] == "204029611223"


async def test_readers_who_tire_of_skipped_teasers_click_less():
    assert 0 < len(await clicks(fatigue=0.5)) < 0.9 * len(await clicks())
