import { addDays } from "@/lib/dates";

/** Each age, with the fewest and the most days overdue that it holds. */
export const BUCKETS = [
  { key: "current", label: "Not yet due", most: 0 },
  { key: "days_1_30", label: "1–30 days", least: 1, most: 30 },
  { key: "days_31_60", label: "31–60 days", least: 31, most: 60 },
  { key: "days_61_90", label: "61–90 days", least: 61, most: 90 },
  { key: "over_90", label: "Over 90 days", least: 91 },
] as const;

export function invoicesAged(bucket: (typeof BUCKETS)[number], today: string, currency: string) {
  const query = new URLSearchParams({ currency });
  if ("most" in bucket) query.set("due_from", addDays(today, -bucket.most));
  if ("least" in bucket) query.set("due_to", addDays(today, -bucket.least));
  return `/invoices?${query}`;
}
