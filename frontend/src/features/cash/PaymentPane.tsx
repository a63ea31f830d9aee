import { useSuspenseQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import type { ReactElement } from "react";
import { client, reply, useList, useMay } from "@/api";
import { dated } from "@/lib/dates";
import { formatMoney } from "@/lib/money";
import { Outcome } from "@/parts/decisions";
import { EvidenceList } from "@/parts/EvidenceList";
import { PaymentStatus } from "@/parts/PaymentStatus";
import { Button, Day, LinkButton, Money, Notice, Pane, ReasonDialog, RecordLink, Section, Slot, Table } from "@/ui";
import { BankLine, paymentQuery } from "./BankLine";

export function PaymentPane({ id }: { id: string }) {
  const params = { path: { id } };
  const decisions = useList("/v1/decisions", { payment_id: id, sort: "-id" }).items;
  const may = useMay()("cash");
  const payment = useSuspenseQuery(paymentQuery(id)).data;
  const { allocations, currency, unapplied_amount } = payment;
  const undo = (trigger: ReactElement, allocation_ids?: string[]) => (
    <ReasonDialog
      trigger={trigger}
      title="Take this cash back off"
      description="The invoice opens again, and Settle unlearns what this taught it."
      submit="Unapply"
      done="Unapplied"
      onSubmit={(reason) =>
        reply(client.POST("/v1/payments/{id}/unapply", { params, body: { reason, allocation_ids } }))
      }
    />
  );
  return (
    <Pane
      title={`${formatMoney(payment.amount, currency)}${payment.payer_name && ` ${payment.amount > 0 ? "from" : "to"} ${payment.payer_name}`}`}
      subtitle={
        <>
          <PaymentStatus value={payment.status} />
          {payment.related_payment_id && <RecordLink id={payment.related_payment_id}>The related line</RecordLink>}
        </>
      }
      actions={
        may && (
          <>
            {unapplied_amount > 0 && (
              <LinkButton variant="primary" to={`/cash?id=${id}`}>
                Apply it
              </LinkButton>
            )}
            {allocations.length > 0 && undo(<Button icon={Undo2}>Unapply</Button>)}
            {["history", "not_receivable"].includes(payment.status) && (
              <ReasonDialog
                trigger={<Button>Treat as cash to apply</Button>}
                title="Treat as cash to apply"
                description="Do this only if your opening aging does not already reflect it."
                submit="Release"
                done="Released to the next run"
                onSubmit={(reason) => reply(client.POST("/v1/payments/{id}/release", { params, body: { reason } }))}
              />
            )}
          </>
        )
      }
    >
      <BankLine payment={payment} quotes={decisions[0]?.evidence.map((each) => each.quote)} />
      {unapplied_amount > 0 && <Notice tone="warn">{formatMoney(unapplied_amount, currency)} is on no invoice.</Notice>}
      {allocations.length > 0 && (
        <Section title="Applied to">
          <Table
            label="Allocations"
            rows={allocations}
            columns={[
              {
                header: "Invoice",
                cell: (each) => <RecordLink id={each.invoice_id}>{each.invoice_number}</RecordLink>,
              },
              { header: "Posted", cell: (each) => <Day on={each.posted_on} /> },
              {
                header: "Amount",
                numeric: true,
                cell: (each) => <Money amount={each.amount} currency={each.currency} />,
              },
              ...(may && allocations.length > 1
                ? [
                    {
                      header: "",
                      tight: true,
                      cell: (each: (typeof allocations)[number]) =>
                        undo(
                          <Button variant="ghost" icon={Undo2} aria-label={`Unapply from ${each.invoice_number}`} />,
                          [each.id],
                        ),
                    },
                  ]
                : []),
            ]}
          />
        </Section>
      )}
      {decisions.length > 0 && (
        <Section title="Why">
          {decisions.map((each) => (
            <div key={each.id} className="space-y-1.5">
              <p>
                <RecordLink id={each.id}>{dated(each.summary)}</RecordLink>{" "}
                {each.status !== "executed" && <Outcome status={each.status} />}
                <span className="block text-xs text-muted">
                  <Day on={each.decided_on} /> · {each.actor_name}
                </span>
              </p>
              {each.evidence.length > 0 ? (
                <EvidenceList evidence={each.evidence} />
              ) : (
                <p className="text-muted">{each.reason}</p>
              )}
            </div>
          ))}
        </Section>
      )}
      <Slot name="payment" props={{ id }} />
    </Pane>
  );
}
