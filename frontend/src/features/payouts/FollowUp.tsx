import { useState } from "react";
import { useNavigate } from "react-router";
import { client, reply, useMay } from "@/api";
import { formatMoney } from "@/lib/money";
import { Button, Field, FormDialog, Input, MoneyInput, ReasonDialog } from "@/ui";

/** What a person does with the platform's answer, for a whole dispute or for one finding in it. */
export function FollowUp(props: { of: "fee-disputes" | "findings"; id: string; owed: number; currency: string }) {
  const [amount, setAmount] = useState<number | null>(props.owed);
  const [may, navigate] = [useMay(), useNavigate()];
  const params = { path: { id: props.id } };
  if (!may("approve")) return null;
  return (
    <>
      <FormDialog
        trigger={<Button>Record a repayment</Button>}
        title="Record a repayment"
        description="For a lump sum inside a later payout. A transfer of its own is recorded from its item in the queue, and a statement line that repays one order is found by itself."
        submit="Record"
        done="Recorded"
        onSubmit={(field) =>
          reply(
            client.POST(`/v1/${props.of}/{id}/recover`, {
              params,
              body: { amount: amount ?? 0, note: field("note") },
            }),
          )
        }
      >
        <Field label="Amount">
          <MoneyInput required currency={props.currency} value={amount} onChange={setAmount} />
        </Field>
        <Field label="What they said">
          <Input name="note" maxLength={2000} />
        </Field>
      </FormDialog>
      <ReasonDialog
        trigger={<Button variant="danger">Give up the rest</Button>}
        title="Give up what is still owed"
        description="It is a write-off, so it needs an approval."
        submit="Propose"
        done="It waits in the queue for approval"
        onSubmit={(reason) => reply(client.POST(`/v1/${props.of}/{id}/abandon`, { params, body: { reason } }))}
        onDone={() => void navigate("/queue?view=everyone&tab=approvals")}
      />
    </>
  );
}

export function UndoRepayment({ id, amount, currency }: { id: string; amount: number; currency: string }) {
  const may = useMay();
  const params = { path: { id } };
  if (!may("approve")) return null;
  return (
    <ReasonDialog
      trigger={<Button>Undo the repayment</Button>}
      title={`Undo the repayment of ${formatMoney(amount, currency)}`}
      description="All that was recorded here as an amount is owed again. What a bank line or a statement shows stays."
      submit="Undo"
      done="It is owed again"
      onSubmit={(reason) => reply(client.POST("/v1/fee-disputes/{id}/undo-repayment", { params, body: { reason } }))}
    />
  );
}
