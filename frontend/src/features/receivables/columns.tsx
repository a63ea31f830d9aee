import type { Schemas } from "@/api";
import { plural } from "@/lib/words";
import { Amounts } from "@/parts/Amounts";
import { Badge, Day, Money, Status, type Column } from "@/ui";

type Invoice = Schemas["InvoiceView"];

export function InvoiceStatus({ invoice }: { invoice: Invoice }) {
  const late = invoice.days_overdue;
  if (!late) return <Status value={invoice.status} />;
  return <Badge tone={late > 60 ? "bad" : "warn"}>{plural(late, "day")} late</Badge>;
}

export const INVOICE_COLUMNS: Column<Invoice>[] = [
  { header: "Invoice", cell: (each) => <span className="font-medium">{each.number}</span> },
  { header: "Customer", grow: true, cell: (each) => each.customer_name },
  { header: "Status", cell: (each) => <InvoiceStatus invoice={each} /> },
  { header: "Due", minor: true, sort: "due_on", cell: (each) => <Day on={each.due_on} /> },
  {
    header: "Amount",
    numeric: true,
    minor: true,
    cell: (each) => <Money amount={each.amount} currency={each.currency} className="text-muted" />,
  },
  {
    header: "Open",
    numeric: true,
    sort: "open_amount",
    cell: (each) => <Money amount={each.open_amount} currency={each.currency} />,
  },
];

export function Balance({ customer, of }: { customer: Schemas["CustomerView"]; of: "open_amount" | "overdue_amount" }) {
  return <Amounts of={Object.fromEntries(customer.balances.map((each) => [each.currency, each[of]]))} />;
}
