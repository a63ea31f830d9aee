import { useSuspenseQueries } from "@tanstack/react-query";
import { client, useAct, useMay, type Schemas } from "@/api";
import { Button, LinkButton, Pane, Section, useListPosition } from "@/ui";
import { BankLine, paymentQuery, type Payment } from "./BankLine";

export function Returned({ debit, item }: { debit: Payment; item: Schemas["WorkItemView"] }) {
  const [may, { next }] = [useMay()("cash"), useListPosition()];
  const originals = useSuspenseQueries({ queries: ((item.data.payment_ids ?? []) as string[]).map(paymentQuery) });
  const choose = useAct(
    (payment_id: string) =>
      client.POST("/v1/payments/{id}/return", { params: { path: { id: debit.id } }, body: { payment_id } }).then(next),
    { done: "Returned. Its invoices are open again." },
  );
  return (
    <Pane
      title={item.title}
      subtitle={item.detail}
      actions={may && <LinkButton to={`/inbox?id=${item.id}`}>Not a return? Dismiss it in the inbox</LinkButton>}
    >
      <BankLine payment={debit} />
      {originals.map(({ data: original }, index) => (
        <Section
          key={original.id}
          title={`Candidate ${index + 1}`}
          description={original.allocations.map((each) => each.invoice_number).join(", ")}
          actions={
            may && (
              <Button busy={choose.isPending} onClick={() => choose.mutate(original.id)}>
                It returns this one
              </Button>
            )
          }
        >
          <BankLine payment={original} />
        </Section>
      ))}
    </Pane>
  );
}
