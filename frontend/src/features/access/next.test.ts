import { expect, test } from "vitest";
import { pathOnThisSite } from "./next";

const SITE = "https://settle.example";

test("signing in goes on to the screen that was asked for", () => {
  expect(pathOnThisSite("/invoices?id=1", SITE)).toBe("/invoices?id=1");
});

test.each(["https://other.example/x", "//other.example", "/\\other.example", "/.//other.example", "javascript:1"])(
  "and never to %s",
  (asked) => expect(pathOnThisSite(asked, SITE)).toBe("/"),
);
