"""One real PostgreSQL and Redis for the run, and a new organisation for each test, verified when the test ends."""

import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings
from litestar.testing import TestClient

from settle.app.http.app import create_app
from settle.app.service.installation import serving
from settle.runtime import processes, settings
from settle.store.database import Database
from tests.support.company import Company
from tests.support.live import live_server
from tests.support.postgres import configure_server

processes.collect_garbage_seldom()
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith(("SETTLE_", "ANTHROPIC_"))]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def _settings_put_back():
    """A command run in this process points the settings at its own data folder."""
    before = {name: value for name, value in os.environ.items() if name.startswith("SETTLE_")}
    yield
    for name in [name for name in os.environ if name.startswith("SETTLE_")]:
        del os.environ[name]
    os.environ.update(before)


@pytest.fixture(scope="session")
def endpoints():
    data = Path(tempfile.mkdtemp(prefix="settle-tests-"))
    os.environ[settings.DATA] = str(data)
    with serving(data, settings.public_url()) as (found, _):
        # This database need not outlive a crash, so no commit waits for the disk.
        configure_server(found, synchronous_commit="off", full_page_writes="off")
        yield found
    shutil.rmtree(data)


@pytest.fixture(scope="session")
def database(endpoints):
    with closing(Database(endpoints.database_url, endpoints.redis_url)) as opened:
        yield opened


@pytest.fixture(scope="session")
def client(database):
    with TestClient(create_app(database), raise_server_exceptions=False) as opened:
        processes.tune_for_serving()
        yield opened


@pytest.fixture
def found(database, client):
    """Founds organisations, served in this process. Their jobs run when a test waits for one, or calls `settle`."""
    companies = []

    def make(currency="USD", today="2026-03-01", **options):
        companies.append(Company.found(database, client, currency, today, **options))
        return companies[-1]

    yield make
    for company in companies:
        if not company.tampered:
            company.verify()


@pytest.fixture
def org(found):
    """A dollar sandbox on 2026-03-01, with two customers."""
    company = found()
    company.customer("alder", "Alderwood Machine Works Inc")
    company.customer("birch", "Birchfield Clinics LLC")
    return company


@pytest.fixture(scope="session")
def live():
    """`settle serve` as users run it, on a data folder of its own."""
    with live_server() as server:
        yield server
