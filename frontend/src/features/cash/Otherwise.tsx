import { useState } from "react";
import { client, reply } from "@/api";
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

/** What else can become of cash that goes on no invoice. */
export function Otherwise({ payment }: { payment: Payment }) {
  const params = { path: { id: payment.id } };
  const { next } = useListPosition();
  const [dialog, setDialog] = useState<"customer" | "refund">();
  const [amount, setAmount] = useState<number | null>(payment.unapplied_amount);
  const opened = (name: typeof dialog) => ({
    open: dialog === name,
    onOpenChange: () => setDialog(undefined),
    onDone: next,
  });
  return (
    <>
      <FormDialog
        trigger={<Button hotkey="n">Not a receivable</Button>}
        title="Not a receivable"
        description="Such as interest, a tax refund or a transfer between your accounts."
        submit="Set aside"
        done="Set aside"
        onDone={next}
        onSubmit={(field) =>
          reply(
            client.POST("/v1/payments/{id}/not-receivable", {
              params,
              body: { reason: field("reason"), for_good: Boolean(field("always")) },
            }),
          )
        }
      >
        <Field label="What it is">
          <Textarea name="reason" required maxLength={2000} rows={2} />
        </Field>
        <Checkbox name="always" label="Do the same with all that this payer sends" />
      </FormDialog>
      <Menu>
        <MenuItem onSelect={() => setDialog("customer")}>Say whose it is</MenuItem>
        <MenuItem onSelect={() => setDialog("refund")}>Propose a refund</MenuItem>
      </Menu>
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
