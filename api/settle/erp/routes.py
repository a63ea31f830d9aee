"""What waits to be posted in the ERP."""

from typing import Annotated

from litestar.response import Stream
from msgspec import Meta, Struct

from settle.books.fields import BATCH_LIMIT, Input, Key
from settle.books.receivables import Payment
from settle.books.work import WorkItem
from settle.erp.records import Posting, PostingStatus
from settle.erp.rules import postings
from settle.erp.rules.freshness import Freshness, freshness
from settle.erp.service import posting_file, to_post
from settle.erp.service.to_post import OnAccountView, PostingView
from settle.runtime import csv_export
from settle.store.pages import Page, page
from settle.web.downloads import download, file_reply
from settle.web.route import Call, Cursor, Filter, Limit, Order, Search, route, viewed


class PostingFile(Input, frozen=True, kw_only=True):
    holds: posting_file.Holds = "all"
    again: Annotated[bool, Meta(description="Also those that left in an earlier file.")] = False


class Posted(Input, frozen=True, kw_only=True):
    ids: Annotated[list[Key], Meta(min_length=1, max_length=BATCH_LIMIT)]
    same_as_settled: Annotated[
        bool, Meta(description="It is the money that was booked as settled in the ERP, which is then taken back.")
    ] = False


class PostedOnAccount(Input, frozen=True, kw_only=True):
    receipt_ids: Annotated[list[Key], Meta(min_length=1, max_length=BATCH_LIMIT)]


class OnAccountList(Struct, frozen=True, kw_only=True):
    items: list[OnAccountView]
    count: int  # of all that wait


class PostingSummary(Struct, frozen=True, kw_only=True):
    waiting: int
    not_yet_exported: int
    fees_not_yet_exported: int  # processors' fees on online payments, which only the file lists
    overdue: int
    freshness: Freshness


@route("GET", "/v1/postings", needs="read")
def list_postings(
    call: Call,
    q: Search = None,
    status: PostingStatus | None = None,
    invoice_id: Filter = None,
    customer_id: Filter = None,
    sort: Order = "id",
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[PostingView]:
    """Lists our allocations, credits and write-offs by invoice, and whether the ERP shows each yet."""
    where = {"status": status, "invoice_id": invoice_id, "customer_id": customer_id}
    found = page(call.session, Posting, limit=limit, cursor=cursor, sort=sort, q=q, **where)
    return viewed(found, lambda items: to_post.views(call.session, items))


@route("GET", "/v1/postings/summary", needs="read")
def summarise_postings(call: Call) -> PostingSummary:
    """Counts what waits, and says how fresh the invoices and the bank lines are."""
    session = call.session
    # Three ranges of one index, so that each entry is counted once: all of a large book's history may be waiting.
    in_a_file = session.count(Posting, status="to_post", exported_on__ne=None)
    in_a_write = session.count(Posting, status="to_post", exported_on=None, write_id__ne=None)
    in_neither = session.count(Posting, status="to_post", exported_on=None, write_id=None)
    return PostingSummary(
        waiting=in_a_file + in_a_write + in_neither,
        not_yet_exported=in_neither,
        fees_not_yet_exported=session.count(Payment, fee__ne=0, fee_exported_on=None),
        overdue=session.count(WorkItem, status="open", kind=postings.UNPOSTED),
        freshness=freshness(session),
    )


@route("POST", "/v1/postings/file", needs="cash", secret=True, **file_reply(csv_export.CSV_TYPE))
def export_postings(call: Call, data: PostingFile) -> Stream:
    """Gives what waits as a CSV for the ERP's import, and notes that it left, so that the next file omits it."""
    with call.writing() as books:
        rows = posting_file.export(books, data.holds, again=data.again)
    name = f"to-post-{data.holds}-{call.session.today}.csv"
    return download(name, csv_export.CSV_TYPE, lambda target: csv_export.write_csv(target, posting_file.HEADER, rows))


@route("POST", "/v1/postings/mark-posted", needs="cash", status=204)
def mark_postings_posted(call: Call, data: Posted) -> None:
    """Says that the ERP has these. If a later aging shows that it does not, they come back."""
    with call.writing() as books:
        to_post.mark_posted(books, data.ids, same_as_settled=data.same_as_settled)


@route("GET", "/v1/postings/on-account", needs="read")
def list_postings_on_account(call: Call, limit: Limit = 100) -> OnAccountList:
    """Lists the oldest prepayments and excesses that the next file would give."""
    waiting = to_post.on_account(call.session)
    return OnAccountList(items=waiting[:limit], count=len(waiting))


@route("POST", "/v1/postings/on-account/mark-posted", needs="cash", status=204)
def mark_postings_on_account_posted(call: Call, data: PostedOnAccount) -> None:
    """Says that the ERP has these on account, so that no file gives them."""
    with call.writing() as books:
        to_post.mark_posted_on_account(books, data.receipt_ids)
