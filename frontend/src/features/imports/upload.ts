import type { Schemas } from "@/api";

export interface Staged {
  key: number;
  file: File;
  /** What a person has said about it, by the API's option. */
  answers: Record<string, string>;
  columns: Record<string, string>;
}

export const KINDS: Record<string, string> = {
  customers: "Customer list",
  invoices: "Aging or invoices",
  remittance: "Remittance advice",
  deliveries: "Delivery records",
  notes: "CRM notes",
  ledger: "Sales ledger",
  payouts: "Payout report",
  fees: "Platform statement",
  bank: "Bank statement",
};

/** Cash goes last, so that it meets all that explains it. */
export const loadOrder = (kind?: string | null) => Object.keys(KINDS).indexOf(kind ?? "bank");

export function answered(
  staged: Staged,
  question: Pick<Schemas["Question"], "option" | "field">,
  value: string,
): Staged {
  if (question.field) return { ...staged, columns: { ...staged.columns, [question.field]: value } };
  const partial = question.option === "as_of" && value === "partial";
  return {
    ...staged,
    answers: { ...staged.answers, ...(partial ? { partial: "true" } : { [question.option]: value }) },
  };
}

export function multipart({ file, answers, columns }: Staged) {
  const form = new FormData();
  form.set("file", file);
  for (const [option, value] of Object.entries(answers)) form.set(option, value);
  if (Object.keys(columns).length) form.set("columns", JSON.stringify(columns));
  return { body: form as never };
}
