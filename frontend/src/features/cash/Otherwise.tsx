import { useState } from "react";
import { client, reply, useOrg } from "@/api";
import { chosenCustomer, CustomerField } from "@/parts/Picker";
import { ProposeRefund } from "@/parts/ProposeRefund";
import { Button, Checkbox, Field, FormDialog, Menu, MenuItem, ReasonDialog, Textarea, useListPosition } from "@/ui";
import type { Payment } from "./BankLine";

const IN_AGING = "Already in the aging";

interface OtherwiseProps {
  payment: Payment;
  itemId?: string;
  maybeInAging: boolean;
}

/** What else can become of cash that goes on no invoice. */
export function Otherwise({ payment, itemId, maybeInAging }: OtherwiseProps) {
  const params = { path: { id: payment.id } };
  const { next } = useListPosition();
  const [dialog, setDialog] = useState<"customer" | "refund" | "aging">();
  const hasAging = Boolean(useOrg().opening_on);
  const opened = (name: typeof dialog) => ({
    open: dialog === name,
    onOpenChange: () => setDialog(undefined),
    onDone: next,
  });
  return (
    <>
      {maybeInAging && <Button onClick={() => setDialog("aging")}>{IN_AGING}</Button>}
      {itemId && payment.customer_id && !maybeInAging && (
        <ReasonDialog
          trigger={<Button hotkey="l">Leave on account</Button>}
          title={`Leave it on the account of ${payment.customer_name}`}
          description="It leaves this queue and stays unapplied cash, which you can apply or refund later from Payments."
          submit="Leave on account"
          done="Left on account"
          onDone={next}
          onSubmit={(reason) =>
            reply(client.POST("/v1/work-items/{id}/dismiss", { params: { path: { id: itemId } }, body: { reason } }))
          }
        />
      )}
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
        {hasAging && !maybeInAging && <MenuItem onSelect={() => setDialog("aging")}>{IN_AGING}</MenuItem>}
      </Menu>
      <FormDialog
        {...opened("aging")}
        title={IN_AGING}
        description="Your accounting system had posted this money before the aging was made, so applying it would count it twice. It is set aside: no invoice changes, and there is nothing to post."
        submit="Set aside"
        done="Set aside, as already in the aging"
        onSubmit={(field) =>
          reply(
            client.POST("/v1/payments/{id}/already-in-aging", {
              params,
              body: { reason: field("note").trim() || `${IN_AGING}.` },
            }),
          )
        }
      >
        <Field label="Note" hint="Optional, such as the day it was posted. Kept in the audit trail.">
          <Textarea name="note" maxLength={2000} rows={2} />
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
      <ProposeRefund
        {...opened("refund")}
        of={{ payment_id: payment.id }}
        currency={payment.currency}
        left={payment.unapplied_amount}
      />
    </>
  );
}
