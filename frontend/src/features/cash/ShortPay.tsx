import { client, reply, useList, useMay, type Schemas } from "@/api";
import { CodeShortPay } from "@/parts/CodeShortPay";
import { whatBecame } from "@/parts/decisions";
import { Button, LinkButton, ReasonDialog, useListPosition } from "@/ui";

export default function ShortPay({ item }: { item: Schemas["WorkItemView"] }) {
  const { next } = useListPosition();
  const params = { path: { id: item.subject_id! } };
  const may = useMay()("propose");
  const pending = useList("/v1/decisions", { invoice_id: item.invoice_id!, action: "credit_note", status: "pending" });
  const waiting = !pending.outdated && pending.items.length > 0;
  return (
    <div className="flex flex-wrap gap-2">
      {waiting && <LinkButton to="/queue?view=everyone&tab=approvals">A credit awaits approval</LinkButton>}
      {may && !waiting && (
        <ReasonDialog
          trigger={
            <Button variant="primary" hotkey="f">
              Forgive it
            </Button>
          }
          title="Forgive this short pay"
          description="It counts toward the credit limits. To collect it instead, dismiss this item."
          submit="Forgive"
          done={whatBecame}
          onDone={next}
          onSubmit={(reason) => reply(client.POST("/v1/short-pays/{id}/forgive", { params, body: { reason } }))}
        />
      )}
      {may && !waiting && <CodeShortPay id={item.subject_id!} onDone={next} />}
      <LinkButton to={`/payments?id=${item.data.payment_id}`}>See the payment</LinkButton>
    </div>
  );
}
