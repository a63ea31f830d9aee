"""What each row of a report or a statement is, rule by rule."""

import pytest

from settle.files.options import Options
from settle.files.tables import bank_rows, report_rows
from settle.files.tables.bank_headers import BANK
from settle.files.tables.grid import from_text
from settle.files.tables.report_rows import ReportRow
from settle.files.tables.table import Table

REPORT_ROWS = {
    report_rows.dated_document: ReportRow(cells=["2026-01-15", "5.00"], dated=True, has_amount=True),
    report_rows.printed_on: ReportRow(cells=["2026-01-15", ""], dated=True),
    report_rows.total_with_no_amount: ReportRow(cells=["Total Alder"], label="Total Alder", names_a_group=True),
    report_rows.heading: ReportRow(cells=["Total Wine"], label="Total Wine"),
    report_rows.labelled_total: ReportRow(cells=["Total", "5.00"], label="Total", has_amount=True),
    report_rows.page_top: ReportRow(cells=["Page 2"], label="Page 2", repeats_a_title=True),
    report_rows.labels_and_values: ReportRow(cells=["Phone:", "555-0101", "Terms:", "30"], has_amount=True),
    report_rows.percentages: ReportRow(cells=["Share", "100%"], label="Share", has_amount=True),
    report_rows.undated_document: ReportRow(cells=["2041", "5.00"], number="2041", type="Invoice", has_figures=True),
    report_rows.unlabelled_total: ReportRow(cells=["", "5.00"], has_amount=True, has_figures=True),
    report_rows.named_heading: ReportRow(cells=["Alder", "555-0101"], customer="Alder"),
}
STATEMENT_ROWS = {
    bank_rows.in_the_summary: "Statement Summary,,",
    bank_rows.not_booked: "Pending,Fuel,5.00",
    bank_rows.opening_balance: "2026-03-13,Opening balance,5.00",
    bank_rows.closing_balance: "2026-03-13,Closing balance,5.00",
    bank_rows.total: "Total,,5.00",
    bank_rows.another_balance: "Balance available,,5.00",
    bank_rows.line: "2026-03-13,Total,5.00",
    bank_rows.dated_with_no_amount: "2026-03-13,Your rate has changed,",
    bank_rows.continues_a_line: ",INV 2041,",
}


@pytest.mark.parametrize("rule", [rule for _, rule in report_rows.RULES], ids=lambda rule: rule.__name__)
def test_each_rule_for_a_reports_rows_is_the_first_to_fit_its_example(rule):
    assert next(fits for _, fits in report_rows.RULES if fits(REPORT_ROWS[rule])) is rule


@pytest.mark.parametrize(("role", "rule"), bank_rows.RULES)
def test_each_rule_for_a_statements_rows_gives_its_example_its_role(role, rule):
    text = f"Date,Description,Amount\n2026-03-12,WIRE,1.00\n{STATEMENT_ROWS[rule]}\n"
    assert bank_rows.sort_rows(Table(from_text(text), BANK, Options(), lambda layout: None)).last == role
