"""The demo: a sandbox whose customers are the simulated company, and who go on trading when its clock is moved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import httpx
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from settle.core.people import Member
from settle.runtime import keys
from settle.services import jobs, people
from settle.services.pipeline import RunRequest, RunResult, run_job, run_now
from settle.sim.company.world import NAME, World
from settle.sim.controller import Controller
from settle.sim.desk import Desk
from settle.sim.story import Story
from settle.store.database import Database
from settle.store.jobs import Job

OWNER = "controller@larkspur.example"
WEEKS = 13
UNATTENDED = timedelta(11)  # the simulated controller is away for the last days, and leaves their work to the visitor


class Demo(Struct, frozen=True, kw_only=True):
    """All that is needed to go on. The world is rebuilt from its seed and the outbox."""

    owners: list[Member]  # of each sandbox, the company's first
    org_id: str
    token: str
    seed: int
    customers: int
    start: date
    through: date  # the last day whose facts are loaded

    @property
    def opens_on(self) -> date:
        return self.start + timedelta(weeks=WEEKS, days=-3)


def saved(data: Path) -> Demo | None:
    path = _path(data)
    return msgspec.json.decode(path.read_bytes(), type=Demo) if path.exists() else None


def found(database: Database, data: Path, seed: int, customers: int, today: date) -> Demo:
    """It starts on a Monday, so that a seed tells the same story in any week."""
    start = today - timedelta(today.weekday(), weeks=WEEKS)
    org, owner, token = people.create_org(database, NAME, World.currency, owner_email=OWNER, sandbox_today=start)
    through = start - timedelta(1)
    demo = Demo(
        owners=[owner], org_id=org.id, token=token, seed=seed, customers=customers, start=start, through=through
    )
    return _save(data, demo)


def fill(database: Database, data: Path, url: str, demo: Demo, progress: Callable[[date], object]) -> None:
    """Plays the past quarter, or what is left of it after an interruption."""
    if demo.through >= demo.opens_on:
        return

    def run(day: date) -> None:
        run_now(database, demo.org_id, RunRequest(as_of=day), demo.owners[0].id)

    with _story(demo, url, run) as story:
        controller = Controller(story.desk, story.world.truth)

        def evening(day: date) -> None:
            if day <= demo.opens_on - UNATTENDED:
                controller.work(day)
            _save(data, replace(demo, through=day))
            progress(day)

        story.play(demo.opens_on, evening)


def keep_trading(data: Path, url: str) -> None:
    """In this process, a run that moves the demo's clock lives through each day on the way."""

    def run_through_days(database: Database, started: Job) -> object:
        demo, as_of = saved(data), msgspec.convert(started.params, RunRequest).as_of
        if not (demo and as_of and started.org_id == demo.org_id and demo.opens_on <= demo.through < as_of):
            return run_job.handler(database, started)
        results: list[RunResult] = []

        def run(day: date) -> None:
            jobs.report_progress(database, started, f"Living through {day}")
            results.append(run_now(database, demo.org_id, RunRequest(as_of=day), started.actor))

        with _story(demo, url, run) as story:
            story.play(as_of, lambda day: _save(data, replace(demo, through=day)))
        statuses = sorted({status for each in results for status in each.decisions})
        tally = {status: sum(each.decisions.get(status, 0) for each in results) for status in statuses}
        return replace(results[-1], decisions=tally)

    jobs.kinds()[run_job.name] = replace(run_job, handler=run_through_days)


@contextmanager
def _story(demo: Demo, url: str, run: Callable[[date], None]) -> Iterator[Story]:
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        story = Story(World(demo.seed, demo.customers, demo.start), Desk(client, demo.token), run)
        story.catch_up(demo.through)
        yield story


def _path(data: Path) -> Path:
    """Among the keys, because it holds a token."""
    return keys.key_folder(data) / "demo.json"


def _save(data: Path, demo: Demo) -> Demo:
    draft = _path(data).with_suffix(".draft")
    draft.write_bytes(msgspec.json.encode(demo))
    draft.rename(_path(data))
    return demo
