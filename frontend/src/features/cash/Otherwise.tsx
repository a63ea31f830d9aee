import { useState } from "react";
import { client, reply, useOrg } from "@/api";
import { whatBecame } from "@/parts/decisions";
import { chosenCustomer, CustomerField } from "@/parts/Picker";
import {
  Button,
  Checkbox,
  Field,
  FormDialog,
  Menu,
  MenuItem,
  MoneyInput,
  ReasonDialog,
  Textarea,
  useListPosition,
} from "@/ui";
import type { Payment } from "./BankLine";

const IN_AGING = "Already in the aging";

/** What else can become of cash that goes on no invoice. */
export function Otherwise({ payment, maybeInAging }: { payment: Payment; maybeInAging: boolean }) {
  const params = { path: { id: payment.id } };
  const { next } = useListPosition();
  const [dialog, setDialog] = useState<"customer" | "refund" | "aging">();
  const hasAging = Boolean(useOrg().opening_on);
  const [amount, setAmount] = useState<number | null>(payment.unapplied_amount);
  const opened = (name: typeof dialog) => ({
    open: dialog === name,
    onOpenChange: () => setDialog(undefined),
    onDone: next,
  });
  const setAside = (reason: string, for_good = false) =>
    reply(client.POST("/v1/payments/{id}/not-receivable", { params, body: { reason, for_good } }));
  return (
    <>
      {maybeInAging && <Button onClick={() => setDialog("aging")}>{IN_AGING}</Button>}
      <FormDialog
        trigger={<Button hotkey="n">Not a receivable</Button>}
        title="Not a receivable"
        description="Such as interest, a tax refund or a transfer between your accounts."
        submit="Set aside"
        done="Set aside"
        onDone={next}
        onSubmit={(field) => setAside(field("reason"), Boolean(field("always")))}
      >
        <Field label="What it is">
          <Textarea name="reason" required maxLength={2000} rows={2} />
        </Field>
        <Checkbox name="always" label="Do the same with all that this payer sends" />
      </FormDialog>
      <Menu>
        <MenuItem onSelect={() => setDialog("customer")}>Say whose it is</MenuItem>
        <MenuItem onSelect={() => setDialog("refund")}>Propose a refund</MenuItem>
        {hasAging && !maybeInAging && <MenuItem onSelect={() => setDialog("aging")}>{IN_AGING}</MenuItem>}
      </Menu>
      <FormDialog
        {...opened("aging")}
        title={IN_AGING}
        description="Your accounting system had posted this money before the aging was made, so applying it would count it twice. It is set aside: no invoice changes, and there is nothing to post."
        submit="Set aside"
        done="Set aside, as already in the aging"
        onSubmit={(field) => setAside(`${IN_AGING}. ${field("note")}`.trim())}
      >
        <Field label="Note" hint="Optional, such as the day it was posted. Kept in the audit trail.">
          <Textarea name="note" maxLength={1900} rows={2} />
        </Field>
      </FormDialog>
      <FormDialog
        {...opened("customer")}
        title="Say whose it is"
        description="It stays unapplied on their account. Settle learns the payer, and tries again."
        submit="Save"
        done="Saved"
        onSubmit={(field) =>
          reply(client.POST("/v1/payments/{id}/customer", { params, body: { customer_id: chosenCustomer(field) } }))
        }
      >
        <CustomerField />
      </FormDialog>
      <ReasonDialog
        {...opened("refund")}
        title="Propose a refund"
        description="It needs approval, and is then booked as owed. Settle itself pays nobody."
        submit="Propose"
        done={whatBecame}
        onSubmit={(reason) =>
          reply(client.POST("/v1/refunds", { body: { payment_id: payment.id, amount: amount!, reason } }))
        }
      >
        <Field label="Amount">
          <MoneyInput required value={amount} onChange={setAmount} currency={payment.currency} />
        </Field>
      </ReasonDialog>
    </>
  );
}
