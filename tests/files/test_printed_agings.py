"""Agings that were laid out for paper: each customer under a heading, with subtotals, page breaks and footers."""

import pytest

from settle.files.options import Options
from settle.files.reader import read
from settle.runtime.errors import Invalid

OWED = {
    ("C-100", "Alder Machine Inc"): [("7101", 1_200_00), ("7104", 96_10)],
    ("C-101", "Birchfield Dairy"): [("7102", 830_50)],
    ("C-102", "Cedar Point Marine, LLC"): [("7103", 415_25), ("7105", 2_000_00)],
}
DATES = {"issued": "02/13/2026", "due": "03/15/2026"}
TITLES = "Larkspur Supply\nAged Receivables\nAs of 02/28/2026\n"
# Each is the header, a customer's heading, an invoice, a customer's subtotal, and the end.
LAYOUTS = {
    "the code under the dates, and the day of printing below": (
        "Customer/ Invoice Date|Invoice Number|Invoice Due Date|Discount Amount|Balance|Current|30 Days|Days Delq",
        "{code}|{name}||Contact:|Maria Dunn|Phone:|(612) 555-0193|",
        "{issued}|{number}|{due}|0.00|{owed}|{owed}|0.00|",
        "|Customer {code} Totals:||0.00|{owed}|{owed}|0.00|",
        "|Report Totals:||0.00|{owed}|{owed}|0.00|\nRun Date: 03/02/2026 5:04:12PM\nUser: kmoore\nEnd of report",
    ),
    "labeled cells over two rows": (
        "Document Number|Type|Date|Due Date|Amount|Current|31 - 60 Days|61 - 90 Days",
        "Customer:|{code}|Name:|{name}|Account Type:|Open Item||\n"
        "Contact:|Maria Dunn|Phone:|(612) 555-0193|Terms:|Net 30||",
        "{number}|SLS|{issued}|{due}|${owed}|${owed}||",
        "|||Totals:|${owed}|${owed}|$0.00|$0.00",
        "Customer(s):|3||Grand Totals:|${owed}|${owed}|$0.00|$0.00",
    ),
    "the totals' labels in a column of amounts": (
        "Document Number|Type|Date|Due Date|Amount|Current|31 - 60 Days|Balance",
        "Customer:|{code}|Name:|{name}||||",
        "{number}|SLS|{issued}|{due}|{owed}|{owed}||{owed}",
        "||||Totals:|{owed}|0.00|{owed}",
        "3 Customer(s)||||Grand Totals:|{owed}|0.00|{owed}",
    ),
    "a label and its value in one cell": (
        "Invoice|Date|Due Date|PO Number|Future|Current|Over 30|Over 60|Balance",
        "Cust. ID: {code}|Name: {name}|Phone: 612-555-0193||||||",
        "{number}|{issued}|{due}||0.00|{owed}|0.00|0.00|{owed}",
        "Customer Total:||||0.00|{owed}|0.00|0.00|{owed}",
        "Grand Total:||||0.00|{owed}|0.00|0.00|{owed}",
    ),
    "all in one cell": (
        "Doc. Type|Ref. Number|Doc. Date|Due Date|Current|1 - 30 Days|Over 30 Days|Balance",
        "Customer: {code} - {name}|||||||",
        "Invoice|{number}|{issued}|{due}|{owed}|0.00|0.00|{owed}",
        "|||Customer Total:|{owed}|0.00|0.00|{owed}",
        "|||Company Total:|{owed}|0.00|0.00|{owed}",
    ),
    "the subtotal on the heading": (
        "#|Customer Code|Customer Name|Type|Doc. No.|Posting Date|Due Date|Balance Due|0 - 30|31 - 60",
        "1|{code}|{name}|||||{owed}|{owed}|",
        "|||IN|{number}|{issued}|{due}|{owed}|{owed}|",
        "",
        "|||||||{owed}|{owed}|",
    ),
    "a subtotal that is the customer's name and Total": (
        "Customer|Invoice|Invoice Date|Due Date|Open Amount",
        "{name}||||",
        "|{number}|{issued}|{due}|{owed}",
        "{name} Total||||{owed}",
        "Grand Total||||{owed}",
    ),
    "a subtotal with the code inside its label": (
        "Invoice No|Inv Date|Due Date|Original Amt|Open Amt",
        "{code}|{name}|||",
        "{number}|{issued}|{due}|{owed}|{owed}",
        "Totals for {code} (2 items)|||{owed}|{owed}",
        "*** Report total ***|||{owed}|{owed}",
    ),
    "no header over the names and numbers, and the subtotal on the heading": (
        "|Invoice Date|Due Date|Account|At Date|1-30|31-60|Older|Total",
        "{name}||||{owed}|0.00|0.00|0.00|{owed}",
        "  INV/2026/{number}|{issued}|{due}|121000|{owed}||||",
        "",
        "Total Aged Receivable||||{owed}|0.00|0.00|0.00|{owed}",
    ),
    "ages by month, under headers of two rows": (
        "Posting|Document|Document|Due|Original||Not Due|February|January|Before\n"
        "Date|Type|No.|Date|Amount|Balance||||",
        "{code}|{name}|||Phone No.|555-0100||||",
        "{issued}|Invoice|{number}|{due}|{owed}|{owed}|{owed}|0.00|0.00|0.00",
        "Total for {name}|||||{owed}|{owed}|0.00|0.00|0.00",
        "Total (LCY)|||||{owed}|{owed}|0.00|0.00|0.00\n||||||100.0%|0.0%|0.0%|0.0%",
    ),
    "the code and the name in one cell, closed by name": (
        "Customer|Transaction Type|Date|Document Number|P.O. No.|Due Date|Age|Open Balance",
        "{code} {name}|||||||",
        "|Invoice|{issued}|{number}||{due}|15|${owed}",
        "Total - {code} {name}|||||||${owed}",
        "Total|||||||${owed}",
    ),
    "the name over a code, and a grand total with no label": (
        "ID No.|Date|Due|Total Due|0 - 30|31 - 60|90+",
        "{name}\n{code}\n555-0100",
        "{number}|{issued}|{due}|${owed}|${owed}||",
        "||Total:|${owed}|${owed}|$0.00|$0.00",
        "|||${owed}|${owed}|$0.00|$0.00\n||Aging Percent:||100.0%|0.0%|0.0%",
    ),
    "stars for subtotals": (
        "St|Account|Name 1|DocumentNo|Type|Doc. Date|Net due dt|Amount in local cur.|LCurr",
        "",
        "|{first_code}|{first_name}|{number}|RV|{issued}|{due}|{owed}|USD",
        "*|{code}||||||{owed}|USD",
        "**|||||||{owed}|USD",
    ),
    "a count before the subtotal": (
        "Invoice #|Invoice Date|Net Due Date|Customer PO|Invoice Amt|Paid|Remaining",
        "Customer ID: {code}||{name}||Credit Limit:|25,000.00|",
        "{number}|{issued}|{due}|PO-77|{owed}|0.00|{owed}",
        "2 invoices|||Customer Balance|{owed}|0.00|{owed}",
        "5 invoices|||Company Balance|{owed}|0.00|{owed}",
    ),
    "no subtotals": (
        "Invoice No|Inv Date|Due Date|Open Amt",
        "{code}|{name}|Terms: Net 30|",
        "{number}|{issued}|{due}|{owed}",
        "",
        "Total|||{owed}",
    ),
    "the name on the first invoice only": (
        "Customer ID|Customer|Invoice/CM #|Date|Date Due|0 - 30|31 - 60|Amount Due",
        "",
        "{first_code}|{first_name}|{number}|{issued}|{due}|{owed}||{owed}",
        "{code}|{name}||||{owed}||{owed}",
        "Report Total|||||{owed}||{owed}",
    ),
    "labels before the code and the name, under a salesperson": (
        "Ref #|Ref Date|Due Date|Open Amt",
        "Salesperson: Joe Martin\nCustomer:|{code}|{name}|\nContact:|Dana Reyes|Credit limit:|75000",
        "{number}|{issued}|{due}|{owed}",
        "Total for {code}|||{owed}",
        "Report Total|||{owed}",
    ),
    "a job under each customer": (
        "Invoice|Date|Due|Balance",
        "Billing Client Name: {name}\nProject Number: 2026.00 Stormwater Study",
        "{number}|{issued}|{due}|{owed}",
        "Total for 2026.00|||{owed}\nTotal for {name}|||{owed}",
        "Final Totals|||{owed}",
    ),
    "the contact beside a labeled name": (
        "Invoice|Date|Due|Balance",
        "Customer: {code} {name}||Dana Reyes (918) 555-0144|Credit Hold: No",
        "{number}|{issued}|{due}|{owed}",
        "|||{owed}",
        "Amount Due|{owed}||",
    ),
    "the code and the name again on a subtotal with no label": (
        "Customer Number/Name|Document|Invoice|Due|Open|\nPhone Number|Number|Date|Date|Amount|1 - 30",
        "{code}  {name}|||||",
        "|{number}|{issued}|{due}|{owed}|{owed}",
        "|{code}|{name}||{owed}|{owed}",
        "Grand Total||||{owed}|{owed}",
    ),
    "one header over the code and the name": (
        "Customer||Document Type|Document ID|Document Date|Due Date|Total Open Amount",
        "",
        "{first_code}|{first_name}|Invoice|{number}|{issued}|{due}|{owed}",
        "||Result||||{owed}",
        "Overall Result||||||{owed}",
    ),
    "an address under the heading": (
        "Invoice|Date|Due|Balance",
        "{code}|{name}||\n|120 Mill Road||\n|Anoka, MN 55303||",
        "{number}|{issued}|{due}|{owed}",
        "||Customer total|{owed}",
        "||Total|{owed}",
    ),
}


def printed(layout, page_breaks):
    header, heading, invoice, subtotal, end = LAYOUTS[layout]
    lines, whole = [TITLES, header], 0
    for (code, name), invoices in OWED.items():
        owed = sum(amount for _, amount in invoices)
        group, whole = {"code": code, "name": name, "owed": f"{owed / 100:,.2f}"}, whole + owed
        lines.append(heading.format(**group))
        for at, (number, amount) in enumerate(invoices):
            if at and page_breaks:
                lines += [f"Page {len(lines)}", TITLES.upper(), header]
            first = {"first_code": "" if at else code, "first_name": "" if at else name}
            lines.append(invoice.format(number=number, owed=f"{amount / 100:,.2f}", **DATES, **first))
        lines.append(subtotal.format(**group))
    return "\n".join([*lines, end.format(owed=f"{whole / 100:,.2f}"), ""]).replace("|", "\t").encode()


@pytest.mark.parametrize("page_breaks", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_invoice_is_its_own_customers_and_nothing_is_asked(layout, page_breaks):
    parsed = read(printed(layout, page_breaks), Options())
    meant = [(name, number, amount) for (_, name), invoices in OWED.items() for number, amount in invoices]
    assert [(row.customer, row.number[-4:], row.open_amount) for row in parsed.rows] == meant
    assert parsed.totalled and str(parsed.as_of) == "2026-02-28" and not parsed.disagreements


def test_a_remark_under_an_invoice_begins_no_other_customer():
    report = printed("no subtotals", page_breaks=False).replace(b"\n7104", b"\n\tPromised Friday\tby Maria\n7104")
    assert [row.customer for row in read(report, Options()).rows][:2] == ["Alder Machine Inc"] * 2


def test_the_header_may_come_again_under_each_customer_and_so_the_first_is_above_it():
    header = "Doc. Type,Ref. Number,Customer Ref.,Doc. Date,Due Date,Balance"
    groups = (
        f'Customer,,Customer Name,,,\n{code},,"{name}",,,\n{header}\n'
        + "".join(f"Invoice,{number},PO-{owed},02/13/2026,03/15/2026,{owed / 100:.2f}\n" for number, owed in invoices)
        for (code, name), invoices in OWED.items()
    )
    parsed = read(f"{TITLES}{''.join(groups)},,,,Total:,4541.85\n".encode(), Options())
    assert [row.customer for row in parsed.rows] == [name for (_, name), invoices in OWED.items() for _ in invoices]


def test_a_pages_title_in_the_column_of_names_is_no_customer():
    top = "DATE: 03/02/26,Larkspur Supply,,,,PAGE: {}\nAGED AS OF 02/28/26,,,,,\n"
    top += "Customer,Name,Document,Date,Due,Balance\n"
    invoice = "{},{},02/13/2026,03/15/2026,100.00\n"
    pages = [top.format(1), invoice.format("C1,Alder Inc", 7101), top.format(2), invoice.format(",", 7102)]
    report = "".join([*pages, ",Customer total,,,,200.00\n,Report total,,,,200.00\n"])
    assert [row.customer for row in read(report.encode(), Options()).rows] == ["Alder Inc"] * 2


def test_the_reports_own_heading_and_total_over_the_first_customer_are_not_that_customer():
    report = printed("the subtotal on the heading", page_breaks=False).decode()
    heading = next(line for line in report.splitlines() if "Alder" in line)
    outer = heading.replace("Alder Machine Inc", "Larkspur Supply Co").replace("1,296.10", "4,541.85")
    parsed = read(report.replace(heading, f"{outer}\n{heading}").encode(), Options())
    assert parsed.rows[0].customer == "Alder Machine Inc"


def test_names_that_are_only_on_subtotals_are_not_given_to_the_rows_below():
    groups = "".join(
        f'7{at},02/13/2026,03/15/2026,100.00\n"{name}",,,100.00\n' for at, (_, name) in enumerate(OWED, 100)
    )
    with pytest.raises(Invalid, match="hold the customer's name"):
        read(f"{TITLES}Invoice,Date,Due,Balance\n{groups}Total,,,300.00\n".encode(), Options())


def test_the_day_that_it_is_aged_on_goes_before_the_day_of_printing():
    titles = "Report Date: 03/02/2026\nAged Receivables\nAge Transactions As Of [02/28/2026]\n"
    report = printed("no subtotals", page_breaks=False).replace(TITLES.encode(), titles.encode())
    assert str(read(report, Options()).as_of) == "2026-02-28"


def test_a_report_in_which_no_row_reads_as_an_invoice_is_not_loaded_as_empty():
    rows = "".join(f"Alder Inc,,,,{amount}.00\n" for amount in (100, 200, 400))
    with pytest.raises(Invalid, match="is not a date"):
        read(f"{TITLES}Customer,Invoice,Date,Due,Balance\n{rows}".encode(), Options())


def test_an_amount_over_rows_that_do_not_come_to_it_is_not_dropped_as_their_total():
    report = printed("the subtotal on the heading", page_breaks=False).replace(b"1,296.10", b"1,396.10")
    report = report.replace(b"4,541.85", b"4,641.85")
    with pytest.raises(Invalid, match="no total of the rows below"):
        read(report, Options())


@pytest.mark.parametrize(
    ("name", "as_of"),
    [
        ("aging_2026-02-28.csv", "2026-02-28"),
        ("Open Invoices 02.28.2026 (1).csv", "2026-02-28"),
        ("AR-Ageing20260227.csv", "2026-02-27"),
        ("invoices_2026-02-28.csv", "None"),  # it may be only some
        ("aging_2026-03-09.csv", "None"),  # perhaps the day on which February's was saved
        ("aging_2026-02-20.csv", "None"),
    ],
)
def test_a_files_name_dates_an_aging_whose_invoices_run_up_to_that_day(name, as_of):
    table = b"Customer,Invoice,Date,Due Date,Balance\nAlder Inc,7101,2026-02-27,2026-03-29,1200.00\n"
    assert str(read(table, Options(), name=name).as_of) == as_of
