import { api } from "@/api";
import { addDays, formatDay } from "@/lib/dates";
import { formatMoney } from "@/lib/money";
import { Checkbox } from "@/ui";
import type { Line } from "./draft";

/** Later than this after an aging, the server takes cash as new money unasked. */
const DAYS_IN_TRANSIT = 10;

interface NewMoneyProps {
  line: Line;
  bookedOn: string;
  onChange: (changes: Partial<Line>) => void;
}

/** Where the ERP has lowered an invoice, only a person knows whether this cash was the cause. */
export function NewMoney({ line, bookedOn, onChange }: NewMoneyProps) {
  const invoice = api.useQuery("get", "/v1/invoices/{id}", { params: { path: { id: line.invoice_id } } }).data;
  const on = invoice?.erp_settled_on;
  if (!on || !invoice.erp_settled_amount || bookedOn > addDays(on, DAYS_IN_TRANSIT)) return null;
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
