"""A very long file is held packed. It must read just as a short one does, in far less memory."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from settle.files import packed
from settle.files.options import Options
from settle.files.reader import read
from settle.files.tables import grid
from settle.runtime.errors import Invalid
from tests.support import files

HEADER = "A/R Aging Detail\nAs of 2026-03-31\nDate,Transaction Type,Num,Customer,Due Date,Amount,Open Balance\n"


def aging(count):
    row = "2026-03-{0:02},Invoice,INV-{1},Firm {2} Ltd,2026-04-{0:02},{1}.50,{1}.25\n"
    return HEADER + "".join(row.format(1 + n % 28, 1000 + n, "ABCDEFG"[n % 7]) for n in range(count))


GROUPED = """Aged Receivables Detail
As at 31 March 2026
Invoice Date,Due Date,Invoice Number,Current,Older,Total,Note
Alder Works
13 Mar 2026,13 Apr 2026,INV-1,"1,200.00",0,"1,200.00","two
lines"
14 Jan 2026,14 Feb 2026,INV-2,0,(40.00),(40.00),
Total Alder Works,,,"1,200.00",(40.00),"1,160.00",
Birch Foods
15 Mar 2026,15 Apr 2026,="0003",77.00,0,77.00,
Total Birch Foods,,,77.00,0,77.00,
Total,,,"1,277.00",(40.00),"1,237.00",
"""
TABLES = {
    "an aging": aging(20),
    "with groups and totals": GROUPED,
    "with the line ends of Windows": GROUPED.replace("\n", "\r\n"),
    "with an invoice twice": aging(9) + aging(1).removeprefix(HEADER),
    "with a bad amount": aging(20).replace("1017.25", "ten"),
    "with a quote left open": aging(20) + '"2026',
    "bank lines": "Date,Description,Amount\n" + "".join(f"2026-03-{n},ACH INV {n}07,{n}.10\n" for n in range(10, 25)),
}


def pack_everything(monkeypatch, block=3):
    monkeypatch.setattr(packed, "MOST_UNPACKED", 0)
    monkeypatch.setattr(packed, "BLOCK", block)
    monkeypatch.setattr(packed, "LOT", block + 2)
    monkeypatch.setattr(packed, "SORTED_RUN", block + 1)
    monkeypatch.setattr(grid, "_PIECE", 20 * block)


def outcome(text):
    try:
        parsed = read(text.encode(), Options())
    except Invalid as refusal:
        return str(refusal)
    return replace(parsed, rows=list(parsed.rows))


@settings(max_examples=30, deadline=None)
@given(st.lists(st.text(max_size=3), max_size=12), st.data())
def test_a_packed_sequence_reads_as_its_list_does(items, data):
    with pytest.MonkeyPatch.context() as monkeypatch:
        pack_everything(monkeypatch)
        held = packed.held(items, str, expected=1)
        joined, plain = packed.one_after_another([], ["a"], held, [], ["z"]), ["a", *items, "z"]
        places = data.draw(st.lists(st.integers(-len(plain), len(plain) - 1)))
        part = data.draw(st.slices(len(plain)))
        assert (joined, len(joined), joined[part]) == (plain, len(plain), plain[part])
        assert packed.picked(joined, places) == [plain[at] for at in places]
        assert list(packed.in_order(held, str)) == sorted(items)
        with pytest.raises(IndexError):
            held[len(items)]


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_a_table_reads_the_same_when_it_is_packed(text, monkeypatch):
    plain = outcome(text)
    pack_everything(monkeypatch)
    assert outcome(text) == plain


def test_a_packed_aging_is_loaded_in_batches_and_known_again(org, monkeypatch):
    text = aging(11) + "2026-03-05,Invoice,INV-1000,Firm B Ltd,2026-04-05,7.00,7.00\n"
    with monkeypatch.context() as patch:
        pack_everything(patch)
        patch.setattr("settle.imports.service.loading.BATCH", 5)
        patch.setattr("settle.imports.store.PIECE", len(text) // 2)
        assert files.load(org, text)["counts"] == {"new customers": 7, "new invoices": 12}
        later = files.load(org, aging(13).replace("1003.25", "3.00"), confirm="true")
        assert later["counts"] == {"new invoices": 2, "settled in the ERP": 2, "unchanged": 10}
    assert len({invoice["external_id"] for invoice in org.all("invoices")}) == 14
    assert "This was loaded before, so nothing changed." in files.load(org, text)["notes"]


def test_each_row_of_a_long_aging_takes_little_memory(monkeypatch):
    pack_everything(monkeypatch, block=200)
    monkeypatch.setattr("settle.files.tables.table.ROWS_TRIED", 50)
    outcome(aging(20))  # so that what is loaded once is not counted
    content = aging(4_000).encode()
    tracemalloc.start()
    try:
        rows = read(content, Options()).rows
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept / len(rows) < 100
