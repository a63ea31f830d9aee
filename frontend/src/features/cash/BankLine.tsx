import { api, type Schemas } from "@/api";
import { Day, Facts, Money, Quoted, RecordLink } from "@/ui";

export type Payment = Schemas["PaymentView"];

export const paymentQuery = (id: string) => api.queryOptions("get", "/v1/payments/{id}", { params: { path: { id } } });

/** The line as the bank gave it, with the words that are evidence highlighted. */
export function BankLine({ payment, quotes }: { payment: Payment; quotes?: (string | null | undefined)[] }) {
  const said = (text: string, className?: string) =>
    text && <Quoted text={text} quotes={quotes} className={className} />;
  return (
    <div className="rounded-lg border bg-canvas px-4 py-3">
      <Facts
        items={{
          Booked: (
            <>
              <Money amount={payment.amount} currency={payment.currency} /> on <Day on={payment.booked_on} />
            </>
          ),
          Payer: said([payment.payer_name, payment.payer_account].filter(Boolean).join(" · ")),
          Narration: said(payment.narration, "font-mono text-xs/5"),
          References: said(
            [...payment.references, payment.bank_reference].filter(Boolean).join(", "),
            "font-mono text-xs/5",
          ),
          Customer: payment.customer_name && <RecordLink id={payment.customer_id}>{payment.customer_name}</RecordLink>,
        }}
      />
    </div>
  );
}
