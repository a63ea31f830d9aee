import { renderToStaticMarkup } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { Exchange } from "./Exchange";

vi.hoisted(() => {
  vi.stubGlobal("addEventListener", () => {});
  vi.stubGlobal("navigator", { userAgent: "" });
});

const use = {
  model: "m",
  input_tokens: 1200,
  output_tokens: 30,
  cost_microdollars: 12_345,
  input_blob: "",
  output_blob: "",
};

test("what a model saw reads as an outline of inert text, and what was erased says so", () => {
  const input = JSON.stringify({
    messages: [{ content: JSON.stringify({ open_amount: "$5.00", mail: "<b>pay</b>" }) }],
  });
  const html = renderToStaticMarkup(<Exchange use={use} exchange={{ model: "m", input, output: null }} />);
  expect(html).toContain("Open amount");
  expect(html).toContain("&lt;b&gt;pay&lt;/b&gt;");
  expect(html).toContain("$0.012345");
  expect(html).toContain("has been erased");
  expect(html).not.toContain("{");
});
