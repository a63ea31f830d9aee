import { api, client, reply, useMay, type Schemas } from "@/api";
import { formatDay } from "@/lib/dates";
import { formatMoney } from "@/lib/money";
import { whatBecame } from "@/parts/decisions";
import { Timeline } from "@/parts/Timeline";
import {
  Button,
  Day,
  Facts,
  Field,
  FormDialog,
  Money,
  MoneyField,
  Pane,
  ReasonDialog,
  RecordLink,
  Section,
  Select,
  Slot,
  Table,
  Textarea,
  type Read,
} from "@/ui";
import { InvoiceStatus } from "./columns";

type Invoice = Schemas["InvoiceView"];

export function InvoicePane({ id }: { id: string }) {
  const invoice = api.useSuspenseQuery("get", "/v1/invoices/{id}", { params: { path: { id } } }).data;
  const { currency, discount } = invoice;
  const may = useMay();
  return (
    <Pane
      title={`Invoice ${invoice.number}`}
      subtitle={
        <>
          <InvoiceStatus invoice={invoice} />
          <RecordLink id={invoice.customer_id}>{invoice.customer_name}</RecordLink>
        </>
      }
      actions={
        <>
          {may("propose") && invoice.open_amount > 0 && (
            <>
              <Concession invoice={invoice} action="credit_note" label="Give credit" />
              <Concession invoice={invoice} action="write_off" label="Write off" />
              <OpenDispute invoice={invoice} />
            </>
          )}
          {may("load") && !invoice.voided && <Void invoice={invoice} />}
        </>
      }
    >
      <Facts
        items={{
          Open: <Money amount={invoice.open_amount} currency={currency} className="font-semibold" />,
          Amount: <Money amount={invoice.amount} currency={currency} />,
          Issued: <Day on={invoice.issued_on} />,
          Due: <Day on={invoice.due_on} />,
          Closed: invoice.closed_on && <Day on={invoice.closed_on} />,
          "Purchase order": invoice.po_number,
          Discount: discount && `${(discount.basis_points / 100).toLocaleString()}% until ${formatDay(discount.until)}`,
        }}
      />
      <Slot name="invoice" props={{ id }} />
      {invoice.lines.length > 0 && (
        <Table
          label="Invoice lines"
          rows={invoice.lines}
          columns={[
            { header: "Item", grow: true, cell: (line) => line.description || line.sku },
            { header: "Quantity", numeric: true, cell: (line) => line.quantity.toLocaleString() },
            { header: "Amount", numeric: true, cell: (line) => <Money amount={line.amount} currency={currency} /> },
          ]}
        />
      )}
      <Section title="Timeline">
        <Timeline of="invoices" id={id} />
      </Section>
    </Pane>
  );
}

function Concession({
  invoice,
  action,
  label,
}: {
  invoice: Invoice;
  action: "credit_note" | "write_off";
  label: string;
}) {
  const propose = (reason: string, field: Read) =>
    reply(
      client.POST("/v1/decisions", {
        body: { action, invoice_external_id: invoice.external_id, amount: Number(field("amount")), reason },
      }),
    );
  return (
    <ReasonDialog
      trigger={<Button>{label}</Button>}
      title={`${label}: invoice ${invoice.number}`}
      description={
        action === "write_off"
          ? "Every write-off needs approval."
          : "Within the limits it is given at once. Otherwise it waits for approval."
      }
      submit="Propose"
      done={whatBecame}
      onSubmit={propose}
    >
      <MoneyField
        currency={invoice.currency}
        initial={action === "write_off" ? invoice.open_amount : null}
        hint={`${formatMoney(invoice.open_amount, invoice.currency)} is open.`}
      />
    </ReasonDialog>
  );
}

const DISPUTES = ["damaged", "short", "not_delivered", "price", "duplicate", "quality", "other"] as const;

function OpenDispute({ invoice }: { invoice: Invoice }) {
  const open = (field: Read) =>
    reply(
      client.POST("/v1/disputes", {
        body: { invoice_id: invoice.id, kind: field("kind") as "other", reason: field("reason") },
      }),
    );
  return (
    <FormDialog
      trigger={<Button>Open a dispute</Button>}
      title={`Dispute invoice ${invoice.number}`}
      description="Reminders for this invoice stop until the dispute is closed."
      submit="Open dispute"
      done="Dispute opened"
      onSubmit={open}
    >
      <Field label="The claim">
        <Select name="kind" options={DISPUTES} />
      </Field>
      <Field label="What the customer says">
        <Textarea name="reason" required maxLength={2000} />
      </Field>
    </FormDialog>
  );
}

function Void({ invoice }: { invoice: Invoice }) {
  const params = { path: { id: invoice.id } };
  return (
    <ReasonDialog
      trigger={
        <Button variant="ghost" className="ml-auto">
          Void
        </Button>
      }
      title={`Void invoice ${invoice.number}`}
      description="Do this only when it was voided in your ERP. Any cash on it becomes unapplied."
      submit="Void invoice"
      danger
      done="Invoice voided"
      onSubmit={(reason) => reply(client.POST("/v1/invoices/{id}/void", { params, body: { reason } }))}
    />
  );
}
