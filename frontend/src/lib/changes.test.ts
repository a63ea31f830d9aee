import { expect, test } from "vitest";
import { changeLines } from "./changes";
import { addDays, dated, formatDay } from "./dates";
import { markQuotes } from "./words";

test("a change to one limit reads as one line, in money", () => {
  const limits = { credit_per_customer: 50000, min_confidence: 80 };
  expect(
    changeLines([{ field: "limits", old: limits, new: { ...limits, credit_per_customer: 90000 } }], "USD"),
  ).toEqual([{ label: "Credit to one customer", old: "$500.00", new: "$900.00" }]);
});

test("ids are left out, and dates and codes are in words", () => {
  const changes = [
    { field: "customer_id", old: "cus_1", new: "cus_2" },
    { field: "locked_through", old: null, new: "2026-02-28" },
    { field: "status", old: "opened", new: "evidence_asked" },
  ];
  expect(changeLines(changes, "USD")).toEqual([
    { label: "Locked through", old: "", new: formatDay("2026-02-28") },
    { label: "Status", old: "Opened", new: "Evidence asked" },
  ]);
});

test("a reworded reminder shows only the words that changed", () => {
  const rung = { days_overdue: 3, closing: "Thank you." };
  const change = { field: "ladder", old: { rungs: [rung] }, new: { rungs: [{ ...rung, closing: "Pay us." }] } };
  expect(changeLines([change], "USD")).toEqual([{ label: "Reminder 1: Closing", old: "Thank you.", new: "Pay us." }]);
});

test("a grant of everything, or one moved to another customer, is never invisible", () => {
  const [all, alder, birch] = [null, "cus_1", "cus_2"].map((customer_id) => ({ action: null, customer_id }));
  expect(changeLines([{ field: "grants", old: [alder], new: [birch, all] }], "USD")).toEqual([
    { label: "Acts alone on", grant: birch },
    { label: "Acts alone on", grant: all },
    { label: "No longer alone on", grant: alder },
  ]);
});

test("a quote is marked as text, not as a pattern, and the longest wins", () => {
  expect(markQuotes("RE inv.20 (A) INVx20", ["INV.20", "INV.20 (a)", "", null])).toEqual([
    { text: "RE ", marked: false },
    { text: "inv.20 (A)", marked: true },
    { text: " INVx20", marked: false },
  ]);
});

test("days are counted across a change of the clocks and a leap day", () => {
  expect(addDays("2026-03-07", 2)).toBe("2026-03-09");
  expect(addDays("2028-02-28", 1)).toBe("2028-02-29");
});

test("a sentence's dates are localised, and a number that only looks like one is not", () => {
  expect(dated("Paid on 2026-03-01: invoice 2026-03-01, and 40% of 2026-03-01-A")).toBe(
    `Paid on ${formatDay("2026-03-01")}: invoice 2026-03-01, and 40% of 2026-03-01-A`,
  );
});
