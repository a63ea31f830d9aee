import { api, type Schemas } from "@/api";
import { humanize } from "@/lib/words";
import { RecordLink } from "@/ui";

export const GRANTABLE: Record<string, string> = {
  remind: "Sending reminders",
  request_balance: "Asking for the balance of a short pay",
  reissue: "Sending a copy of an invoice",
  send_statement: "Sending a statement",
  request_evidence: "Asking for evidence in a dispute",
  payment_plan: "Agreeing payment plans within the limits",
  credit_note: "Giving credit within the limits",
  "": "Everything within the limits",
};

export function GrantName({ grant: { action, customer_id } }: { grant: Schemas["Grant"] }) {
  return (
    <>
      {GRANTABLE[action ?? ""] ?? humanize(action!)}, for{" "}
      {customer_id ? <CustomerName id={customer_id} /> : "every customer"}
    </>
  );
}

function CustomerName({ id }: { id: string }) {
  const { data } = api.useQuery("get", "/v1/customers/{id}", { params: { path: { id } } });
  return <RecordLink id={id}>{data?.name ?? "one customer"}</RecordLink>;
}
