import { api } from "@/api";
import { formatDay } from "@/lib/dates";
import { formatMoney } from "@/lib/money";
import { Checkbox } from "@/ui";
import type { Line } from "./draft";

interface NewMoneyProps {
  line: Line;
  /** An earlier fall in the ERP cannot be this cash. */
  since: string;
  onChange: (changes: Partial<Line>) => void;
}

/** Where the ERP has lowered an invoice, only a person knows whether this cash was the cause. */
export function NewMoney({ line, since, onChange }: NewMoneyProps) {
  const invoice = api.useQuery("get", "/v1/invoices/{id}", { params: { path: { id: line.invoice_id } } }).data;
  const on = invoice?.erp_settled_on;
  if (!on || !invoice.erp_settled_amount || on < since) return null;
  const fall = formatMoney(invoice.erp_settled_amount, line.currency);
  return (
    <div className="w-full pt-1">
      <Checkbox
        checked={Boolean(line.new_money)}
        onChange={({ target }) =>
          onChange({
            new_money: target.checked,
            open_amount: invoice.open_amount + (target.checked ? 0 : invoice.erp_settled_amount),
          })
        }
        label={
          <>
            This is new money for {line.number}
            <span className="block text-xs text-muted">
              The ERP took {fall} off by {formatDay(on)}. Tick if this payment is no part of that, so that it lowers the
              balance further.
            </span>
          </>
        }
      />
    </div>
  );
}
