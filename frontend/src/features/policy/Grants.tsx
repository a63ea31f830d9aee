import { Plus, X } from "lucide-react";
import { api, useAct, useOrg, type Schemas } from "@/api";
import { humanize } from "@/lib/words";
import { CustomerField } from "@/parts/Picker";
import { changeSettings, savedOrWaiting } from "@/parts/settings";
import { Button, Card, Field, FormDialog, RecordLink, Select } from "@/ui";

const ACTIONS: Record<string, string> = {
  remind: "Sending reminders",
  request_balance: "Asking for the balance of a short pay",
  reissue: "Sending a copy of an invoice",
  send_statement: "Sending a statement",
  request_evidence: "Asking for evidence in a dispute",
  payment_plan: "Agreeing payment plans within the limits",
  credit_note: "Giving credit within the limits",
  "": "Everything within the limits",
};

export function Grants({ readOnly }: { readOnly: boolean }) {
  const { grants } = useOrg();
  const remove = useAct(
    (grant: Schemas["Grant"]) => changeSettings({ grants: grants.filter((each) => each !== grant) }),
    { done: savedOrWaiting },
  );
  const add = (
    <FormDialog
      trigger={<Button icon={Plus}>Add</Button>}
      title="Let Settle act alone"
      submit="Add"
      done={savedOrWaiting}
      onSubmit={(field) =>
        changeSettings({
          grants: [...grants, { action: field("action") || null, customer_id: field("customer_id") || null }],
        })
      }
    >
      <Field label="On">
        <Select name="action" options={ACTIONS} />
      </Field>
      <CustomerField label="For one customer, or leave empty for all" />
    </FormDialog>
  );
  return (
    <Card
      title="Trusted while supervised"
      description="Hand over one kind of action, or one customer, at a time."
      actions={!readOnly && add}
    >
      {!grants.length && <p className="text-muted">Nothing yet.</p>}
      {grants.map((grant, index) => (
        <div key={index} className="flex items-center justify-between">
          <p>
            {ACTIONS[grant.action ?? ""] ?? humanize(grant.action ?? "")}, for{" "}
            {grant.customer_id ? <Name id={grant.customer_id} /> : "every customer"}
          </p>
          {!readOnly && <Button variant="ghost" icon={X} aria-label="Take back" onClick={() => remove.mutate(grant)} />}
        </div>
      ))}
    </Card>
  );
}

function Name({ id }: { id: string }) {
  return (
    <RecordLink id={id}>
      {api.useQuery("get", "/v1/customers/{id}", { params: { path: { id } } }).data?.name}
    </RecordLink>
  );
}
