import { expect, test } from "vitest";
import { added, gaps, isLikely, leftOver, objection, type Line } from "./draft";

const cash = { currency: "USD", unapplied_amount: 100_000 };
const invoice = (number: string, open_amount: number, currency = "USD") => ({
  invoice_id: number,
  invoice_external_id: number,
  number,
  due_on: "2026-03-01",
  currency,
  open_amount,
});

test("each invoice takes what is left, and the difference counts down to zero", () => {
  const one = added([], invoice("A", 60_001), cash);
  expect(leftOver(one, cash)).toBe(39_999);
  const two = added(one, invoice("B", 50_000), cash);
  expect([leftOver(two, cash), gaps(two, 0), objection(two, cash, 0)]).toEqual([0, [0, 10_001], undefined]);
  expect(added(two, invoice("A", 60_001), cash)).toBe(two);
});

test("an invoice that gets neither cash nor credit, or too much cash, is objected to", () => {
  const lines = added(added([], invoice("A", 100_000), cash), invoice("B", 500), cash);
  expect(objection(lines, cash, 0)).toBe("Give an amount for B.");
  expect(objection(lines, cash, 500)).toBeUndefined();
  expect(objection([lines[0]!, { ...lines[1]!, amount: 1 }], cash, 0)).toBe("That is more than the payment.");
});

test("euros on an invoice are never counted as the payment's dollars", () => {
  const lines = added([], invoice("E", 92_000, "EUR"), cash);
  expect([lines[0]!.amount, leftOver(lines, cash)]).toEqual([92_000, 0]);
});

const alders = (...allocations: Line[]) => ({ customer_id: "alder", allocations });
const fromAlder = { ...cash, customer_id: "alder" };

test("a part payment is one keystroke away only when the payment names the invoice", () => {
  const part = added([], invoice("A", 150_000), cash)[0]!;
  expect([isLikely(alders(part), fromAlder, []), isLikely(alders(part), fromAlder, ["A"])]).toEqual([false, true]);
  expect(isLikely(alders({ ...part, discount: 50_000 }), fromAlder, [])).toBe(true);
  expect(isLikely(alders(...added([], invoice("A", 99_999), cash)), fromAlder, ["A"])).toBe(false);
});

test("a stranger's payment of the same amount is never one keystroke away", () => {
  const exact = alders(...added([], invoice("A", 100_000), cash));
  expect([isLikely(exact, cash, []), isLikely(exact, fromAlder, [])]).toEqual([false, true]);
});
