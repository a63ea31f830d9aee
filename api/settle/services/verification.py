"""Running the verifier on an organisation's live books."""

from settle.services.jobs import job
from settle.store.database import Database
from settle.store.jobs import Job
from settle.verify.engine import Report, verify
from settle.verify.live import LiveSource


def verify_org(database: Database, org_id: str) -> Report:
    with database.session(org_id, snapshot=True) as session:
        return verify(LiveSource(session))


@job("verification", lane="audit")
def verification_job(database: Database, started: Job) -> Report:
    return verify_org(database, started.org_id)
