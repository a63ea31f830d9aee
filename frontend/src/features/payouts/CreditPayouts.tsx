import { client, reply, useList, useMay } from "@/api";
import { Button, ReasonDialog, Section } from "@/ui";
import { PayoutTable } from "./parts";

/** On a bank line's pane: the payouts that came in it. */
export default function CreditPayouts({ id }: { id: string }) {
  const { items, outdated } = useList("/v1/payouts", { payment_id: id, limit: 1000 });
  const may = useMay();
  if (!items.length || outdated) return null;
  const unmatch = (reason: string) =>
    reply(client.POST("/v1/payments/{id}/unmatch-payouts", { params: { path: { id } }, body: { reason } }));
  return (
    <Section
      title="Payouts in this credit"
      actions={
        may("cash") && (
          <ReasonDialog
            trigger={<Button>Unmatch</Button>}
            title="Unmatch these payouts"
            description="From then on only a person matches this credit."
            submit="Unmatch"
            done="Unmatched"
            onSubmit={unmatch}
          />
        )
      }
    >
      <PayoutTable payouts={items} />
    </Section>
  );
}
