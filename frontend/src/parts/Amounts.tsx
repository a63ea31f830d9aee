import { formatMoney } from "@/lib/money";
import { Dash } from "@/ui";

/** Amounts by currency, which are never added to each other. */
export function Amounts({ of }: { of: Record<string, number> }) {
  const shown = Object.entries(of).flatMap(([currency, amount]) => (amount ? [formatMoney(amount, currency)] : []));
  return shown.length ? <span className="tabular-nums">{shown.join(" + ")}</span> : <Dash />;
}
