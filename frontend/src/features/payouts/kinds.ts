import type { Schemas } from "@/api";

export const EXCEPTIONS: Record<Schemas["ExceptionView"]["kind"], string> = {
  ambiguous_batch: "Ambiguous batch",
  suggested_match: "Suggested match",
  unidentified_credit: "Unidentified credit",
  missing_bank_credit: "Missing bank credit",
  missing_settlement: "Missing settlement",
  missing_ledger_entry: "Missing ledger entry",
  amount_mismatch: "Amount mismatch",
  fee_tax_mismatch: "Fee or tax mismatch",
  refund_mismatch: "Refund mismatch",
  bank_ledger_mismatch: "Bank-to-ledger mismatch",
  report_mismatch: "Report mismatch",
  late_settlement: "Late settlement",
  duplicate: "Duplicate",
  conflict: "Conflict",
};

export const FINDINGS: Record<Schemas["FindingView"]["kind"], string> = {
  rate_mismatch: "Above the contract",
  arithmetic_error: "Arithmetic error",
  unexplained_gap: "Unexplained deduction",
  undercharge: "Undercharge",
};
