import { expect, test } from "vitest";
import { formatAmount, formatMoney, parseAmount } from "./money";

test.each([
  [120417, "USD", "en-US", "$1,204.17"],
  [-5, "USD", "en-US", "-$0.05"],
  [123370115, "INR", "en-IN", "₹12,33,701.15"],
  [3000, "KRW", "ko-KR", "₩3,000"],
  [120417, "EUR", "de-DE", "1.204,17\u00a0€"],
  [1005, "IQD", "en-US", "IQD\u00a01.005"],
  [9007199254740991, "USD", "en-US", "$90,071,992,547,409.91"],
])("%i %s reads in %s as %s", (amount, currency, locale, text) => {
  expect(formatMoney(amount, currency, locale)).toBe(text);
});

test.each([
  ["1.15", "en-US", 115],
  ["$1,204.1", "en-US", 120410],
  [".5", "en-US", 50],
  ["1.204,17", "de-DE", 120417],
  ["1 204,17", "fr-FR", 120417],
  ["1,5", "en-US", null],
  ["1.50", "de-DE", null],
  ["0.500", "de-DE", null],
  ["1.005", "en-US", null],
  ["1e3", "en-US", null],
  ["", "en-US", null],
  ["99999999999999999", "en-US", null],
])("%j typed in %s is %j", (text, locale, amount) => {
  expect(parseAmount(text, "USD", locale)).toBe(amount);
});

test("every amount survives being shown and typed back", () => {
  for (const locale of ["en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE", "ar-EG"])
    for (const currency of ["USD", "JPY", "KWD"])
      for (let amount = 1; amount < 10 ** 14; amount = amount * 7 + 3)
        expect(parseAmount(formatAmount(amount, currency, locale), currency, locale)).toBe(amount);
});
