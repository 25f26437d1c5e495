"""What showings and clicks cost, on simulated traffic, as ratios within one run. Needs wrk.

python benchmarks/feedback.py

One server gets a simulated day with its lists and clicks, and another the same day's articles and views alone.
"""

import asyncio
import json
import re
import subprocess
from collections import Counter
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from msgspec.structs import replace
from support.bulk import PUBLISHER, TOKEN, Server
from support.experiment_trials import START

from edgerec.domain.events import ArticleUpdate, Click, Served, Shown, View
from edgerec.domain.times import DAY
from edgerec.engine import Engine
from edgerec.offline.simulation.driver import CaptureFile, Simulation
from edgerec.offline.simulation.world import World
from edgerec.offline.targets import LocalTarget
from edgerec.store.segments import decode_line

ROUNDS = 5


def simulated_day():
    file = BytesIO()
    asyncio.run(Simulation(World(0, START, 2000)).run(LocalTarget(Engine(), CaptureFile(file)), START + DAY))
    events = map(decode_line, file.getvalue().splitlines())
    return [replace(event, publisher=PUBLISHER) for event in events if type(event) is not Served]


def seconds_to_send(server, events):
    started = perf_counter()
    server.send(events)
    return perf_counter() - started


def rate(server, path, bodies, folder):
    script = Path(folder, "post.lua")
    listed = ",".join(json.dumps(json.dumps({"publisher": PUBLISHER, **body})) for body in bodies)
    script.write_text(f"b={{{listed}}} i=0 function request() i=i%#b+1 return wrk.format('POST',nil,nil,b[i]) end")
    options = ["-t1", "-c16", "-d2s", "-s", script, "-H", f"Authorization: Bearer {TOKEN}"]
    text = subprocess.check_output(["wrk", *options, f"http://127.0.0.1:{server.port}{path}"], text=True)
    assert "Non-2xx" not in text
    return float(re.search(r"Requests/sec:\s*(\S+)", text)[1])


def main():
    events = simulated_day()
    plain = [event for event in events if type(event) in (ArticleUpdate, View)]
    counts, views = Counter(map(type, events)), [event for event in plain if type(event) is View]
    asked = [{"reader": view.reader, "article": view.article, "device": view.device} for view in views[-2000:]]
    given = [event.article for event in plain if type(event) is ArticleUpdate][-50:]
    with TemporaryDirectory() as folder, Server(Path(folder, "1")) as without, Server(Path(folder, "2")) as fed:
        for_views, for_all = seconds_to_send(without, plain), seconds_to_send(fed, events)
        of_feedback = (counts[Shown] + counts[Click]) / (for_all - for_views)
        print(
            f"shown and click events: {of_feedback:,.0f} a second, {of_feedback * for_views / len(views):.2f} of views"
        )
        cases = {
            "blend": (without, "/v1/recommend", asked),
            "blend with feedback": (fed, "/v1/recommend", asked),
            "a list of 50": (fed, "/v1/recommend", [each | {"limit": 50} for each in asked]),
            "ranking 50": (fed, "/v1/rank", [each | {"articles": given} for each in asked]),
        }
        rounds = [{name: rate(*case, folder) for name, case in cases.items()} for _ in range(ROUNDS)]
    for name, other in (("blend with feedback", "blend"), *(("ranking 50", each) for each in list(cases)[1:3])):
        print(f"{name}: {median(each[name] / each[other] for each in rounds):.2f} of the rate of {other}")


if __name__ == "__main__":
    main()
