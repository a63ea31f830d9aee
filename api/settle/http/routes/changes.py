"""The change feed."""

from typing import Annotated

from litestar.params import QueryParameter

from settle.core.errors import Invalid
from settle.core.fields import NO_NUL
from settle.http.route import Call, route
from settle.services import change_feed
from settle.services.change_feed import Changes
from settle.store import chain

After = Annotated[int, QueryParameter(ge=0, le=2**53 - 1, description="The last reply's `after`; 0 is the start.")]
Scanned = Annotated[int, QueryParameter(ge=1, le=1000, description="The most events to read, wanted or not.")]
Topics = Annotated[
    str | None,
    QueryParameter(
        pattern=NO_NUL,
        max_length=2000,
        description="Kinds of record or types of event, with commas between, such as `allocations,checkpoint.signed`.",
    ),
]


@route("GET", "/v1/changes", needs="read")
def list_changes(call: Call, after: After = 0, topics: Topics = None, limit: Scanned = 100) -> Changes:
    """Gives every change in the order that it was committed, none skipped and none twice. With `topics` a page can be
    empty and still move `after` on."""
    wanted = {topic.strip() for topic in (topics or "").split(",")} - {""}
    change_feed.check_topics(wanted)
    if after > (length := chain.head(call.session).length):
        raise Invalid(f"The feed ends at {length}. Is this `after` another organisation's, or from before a restore?")
    events, reached = change_feed.scan(call.session, after, limit, wanted)
    return Changes(items=[change_feed.shown(*each) for each in events], after=reached, more=after < reached < length)
