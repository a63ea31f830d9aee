import { FileText } from "lucide-react";
import { useList, type QueryOf, type Schemas } from "@/api";
import { useFilters } from "@/lib/url";
import { plural } from "@/lib/words";
import { Badge, ChipFilter, Day, Empty, ListPage, Money, SearchFilter, Status, TabFilter, type Column } from "@/ui";
import { InvoicePane } from "./InvoicePane";

type Invoice = Schemas["InvoiceView"];

const COLUMNS: Column<Invoice>[] = [
  { header: "Invoice", cell: (each) => <span className="font-medium">{each.number}</span> },
  { header: "Customer", grow: true, cell: (each) => each.customer_name },
  {
    header: "Status",
    cell: (each) =>
      each.days_overdue ? (
        <Badge tone="warn">{plural(each.days_overdue, "day")} late</Badge>
      ) : (
        <Status value={each.status} />
      ),
  },
  { header: "Due", minor: true, sort: "due_on", cell: (each) => <Day on={each.due_on} /> },
  {
    header: "Amount",
    numeric: true,
    minor: true,
    cell: (each) => <Money amount={each.amount} currency={each.currency} />,
  },
  {
    header: "Open",
    numeric: true,
    sort: "open_amount",
    cell: (each) => <Money amount={each.open_amount} currency={each.currency} />,
  },
];

export default function Invoices() {
  const [{ q, status, sort, customer_id, due_from, due_to }] = useFilters<QueryOf<"/v1/invoices">>({
    status: "open",
    sort: "-id",
  });
  return (
    <ListPage
      title="Invoices"
      list={useList("/v1/invoices", { q, status, sort, customer_id, due_from, due_to })}
      columns={COLUMNS}
      filters={
        <>
          <TabFilter
            name="status"
            label="Status"
            options={{ open: "Open", overdue: "Overdue", closed: "Closed", "": "All" }}
          />
          <SearchFilter placeholder="Number, PO or customer" />
          <ChipFilter names={["customer_id"]}>One customer</ChipFilter>
        </>
      }
      empty={
        <Empty icon={FileText} title="No invoices here">
          Invoices come from an import or from your ERP.
        </Empty>
      }
      detail={(id) => <InvoicePane id={id} />}
    />
  );
}
