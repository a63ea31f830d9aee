"""People and integrations, with their roles and limits."""

from typing import Literal

from msgspec import Struct

from settle.core.authority import decide
from settle.core.decisions import Proposal
from settle.core.fields import AmountOrZero, Email, Input, Line, Reason
from settle.core.membership import AddMember, ChangeRole, check_may_grant
from settle.core.people import Member, Role
from settle.http.route import Call, Cursor, Id, Limit, Search, route, view, viewed
from settle.services import links, people
from settle.store import logins
from settle.store.pages import Page, page


class RoleIn(Input, frozen=True, kw_only=True):
    role: Role
    approval_limit: AmountOrZero = 0
    reason: Reason | None = None


class MemberIn(RoleIn, frozen=True, kw_only=True):
    email: Email
    name: Line = ""


class MemberView(Member, frozen=True, kw_only=True):
    status: Literal["invited", "active", "removed"]
    has_totp: bool


class MemberChange(Struct, frozen=True, kw_only=True):
    """`approval_id` is set when the change waits for a second person. A member who is yet to be added is null."""

    member: MemberView | None
    approval_id: str | None
    link: str | None = None


class MemberLink(Struct, frozen=True, kw_only=True):
    link: str


def _views(call: Call, members: list[Member]) -> list[MemberView]:
    known = logins.by_member(call.session, [member.id for member in members])

    def shown(member: Member) -> MemberView:
        login = known.get(member.id)
        joined = login or member.role == "integration" or member.id == call.caller.member.id
        status = "removed" if member.removed_on else "active" if joined else "invited"
        return view(MemberView, member, status=status, has_totp=bool(login and login.totp_secret))

    return [shown(member) for member in members]


@route("GET", "/v1/members", needs="read")
def list_members(
    call: Call, q: Search = None, role: Role | None = None, limit: Limit = 100, cursor: Cursor = None
) -> Page[MemberView]:
    """Lists members, with those who were removed."""
    found = page(call.session, Member, limit=limit, cursor=cursor, q=q, role=role)
    return viewed(found, lambda items: _views(call, items))


@route("GET", "/v1/members/{id:str}", needs="read")
def get_member(call: Call, id: Id) -> MemberView:
    """Gives one member."""
    return _views(call, [call.session.get(Member, id)])[0]


@route("POST", "/v1/members", needs="administer", secret=True)
def add_member(call: Call, data: MemberIn) -> MemberChange:
    """Adds a member and, for a person, gives the invitation link to pass on. Adding someone who can approve waits for
    a second person, where there is one."""
    check_may_grant(call.caller, data.role)
    email = data.email.lower()
    action = AddMember(email=email, member_name=data.name, role=data.role, approval_limit=data.approval_limit)
    with call.writing() as books:
        decision = decide(books, Proposal(action=action, origin="person", reason=data.reason or ""))
        if (member := books.first(Member, email=email, removed_on=None)) is None:
            return MemberChange(member=None, approval_id=decision.approval_id)
        link = None if member.role == "integration" else links.password_link(books, member.id)
    return MemberChange(member=_views(call, [call.session.get(Member, member.id)])[0], approval_id=None, link=link)


@route("POST", "/v1/members/{id:str}/role", needs="administer")
def change_role(call: Call, id: Id, data: RoleIn) -> MemberChange:
    """Lowering a role or a limit applies at once. Raising one waits for a second person, where there is one."""
    check_may_grant(call.caller, data.role)
    action = ChangeRole(member_id=id, role=data.role, approval_limit=data.approval_limit)
    decision = call.propose(action, data.reason or "")
    return MemberChange(member=_views(call, [call.session.get(Member, id)])[0], approval_id=decision.approval_id)


@route("POST", "/v1/members/{id:str}/link", needs="administer", secret=True)
def make_member_link(call: Call, id: Id) -> MemberLink:
    """Gives a one-time link with which a member chooses a password for this organisation, and for no other. Using it
    ends their sessions here and turns their authenticator off."""
    with call.writing() as books:
        check_may_grant(call.caller, books.get(Member, id).role)
        return MemberLink(link=links.password_link(books, id))


@route("POST", "/v1/members/{id:str}/remove", needs="administer")
def remove_member(call: Call, id: Id) -> MemberView:
    """Ends their sessions, tokens and links at once. The last owner cannot be removed."""
    return _views(call, [people.remove_member(call.session, call.caller.member.id, id)])[0]
