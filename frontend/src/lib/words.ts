const SPELLINGS: Record<string, string> = { erp: "ERP", po: "PO", api: "API", dso: "DSO", smtp: "SMTP", imap: "IMAP" };

/** A name from the API as people write it: "erp_settled" is "ERP settled". */
export function humanize(name: string) {
  const text = name
    .split(/[_.]/)
    .map((word) => SPELLINGS[word] ?? word)
    .join(" ")
    .replace("write off", "write-off");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const plural = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString()} ${count === 1 ? one : many}`;

/** Text in runs, with each occurrence of any quote marked, whatever its case. */
export function markQuotes(text: string, quotes: (string | null | undefined)[]) {
  const patterns = quotes
    .flatMap((quote) => (quote?.trim() ? [quote] : []))
    .sort((a, b) => b.length - a.length)
    .map((quote) => quote.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const runs = patterns.length ? text.split(new RegExp(`(${patterns.join("|")})`, "i")) : [text];
  return runs.map((run, index) => ({ text: run, marked: index % 2 === 1 })).filter((run) => run.text);
}
