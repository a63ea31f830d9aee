import { api, client, reply, useMay } from "@/api";
import { Button, Day, Facts, Money, Pane, ReasonDialog, RecordLink, Slot, Status } from "@/ui";

export function InvoicePane({ id }: { id: string }) {
  const params = { path: { id } };
  const invoice = api.useSuspenseQuery("get", "/v1/invoices/{id}", { params }).data;
  const may = useMay();
  return (
    <Pane
      title={`Invoice ${invoice.number}`}
      subtitle={<Status value={invoice.status} />}
      actions={
        may("load") && (
          <ReasonDialog
            trigger={<Button variant="danger">Void</Button>}
            title={`Void invoice ${invoice.number}`}
            submit="Void invoice"
            done="Invoice voided"
            onSubmit={(reason) => reply(client.POST("/v1/invoices/{id}/void", { params, body: { reason } }))}
          />
        )
      }
    >
      <Facts
        items={{
          Customer: <RecordLink id={invoice.customer_id}>{invoice.customer_name}</RecordLink>,
          Due: <Day on={invoice.due_on} />,
          Open: <Money amount={invoice.open_amount} currency={invoice.currency} />,
        }}
      />
      <Slot name="invoice" props={{ id }} />
    </Pane>
  );
}
