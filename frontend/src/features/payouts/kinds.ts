import type { Schemas } from "@/api";

export const EXCEPTIONS: Record<Schemas["ExceptionView"]["kind"], string> = {
  ambiguous_batch: "Several payouts fit",
  suggested_match: "Suggested payout match",
  unidentified_credit: "Credit with no payout",
  missing_bank_credit: "Payout not at the bank",
  missing_settlement: "Sale not paid out",
  missing_ledger_entry: "Not in our books",
  amount_mismatch: "Amount mismatch",
  fee_tax_mismatch: "Fee or tax mismatch",
  refund_mismatch: "Refund mismatch",
  bank_ledger_mismatch: "Bank-to-ledger mismatch",
  report_mismatch: "Report mismatch",
  late_settlement: "Late payout",
  duplicate: "Duplicate",
  conflict: "Sources disagree",
};

export const FINDINGS: Record<Schemas["FindingView"]["kind"], string> = {
  rate_mismatch: "Above the contract",
  arithmetic_error: "Arithmetic error",
  unexplained_gap: "Unexplained deduction",
  undercharge: "Undercharge",
};
