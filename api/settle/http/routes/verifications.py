"""Verifications."""

import msgspec

from settle.http.route import Call, Id, route
from settle.http.shapes import JobView, job_fields
from settle.services.verification import verification_job
from settle.store.jobs import Job
from settle.verify.engine import Outcome, Report


class VerificationView(JobView, frozen=True, kw_only=True):
    ok: bool | None
    checks: list[Outcome]


def _view(job: Job) -> VerificationView:
    report = msgspec.convert(job.result, Report) if job.result else None
    return VerificationView(ok=report.ok if report else None, checks=report.checks if report else [], **job_fields(job))


@route("POST", "/v1/verifications", needs="verify", status=202)
def start_verification(call: Call) -> VerificationView:
    """Rebuilds the books from the chain and runs every check."""
    return _view(verification_job.start(call.session, call.caller.member.id))


@route("GET", "/v1/verifications/{id:str}", needs="read")
def get_verification(call: Call, id: Id) -> VerificationView:
    """Gives a verification's status and, once done, each check's outcome."""
    return _view(verification_job.get(call.session, id))
