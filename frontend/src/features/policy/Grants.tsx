import { Plus, X } from "lucide-react";
import { useAct, useMay, useOrg, type Schemas } from "@/api";
import { GRANTABLE, GrantName } from "@/parts/grants";
import { CustomerField } from "@/parts/Picker";
import { changeSettings, savedOrWaiting } from "@/parts/settings";
import { Button, Card, Field, FormDialog, Select } from "@/ui";

export function Grants() {
  const readOnly = !useMay()("configure");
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
        <Select name="action" options={GRANTABLE} />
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
            <GrantName grant={grant} />
          </p>
          {!readOnly && (
            <Button
              variant="ghost"
              icon={X}
              aria-label="Take back"
              disabled={remove.isPending}
              onClick={() => remove.mutate(grant)}
            />
          )}
        </div>
      ))}
    </Card>
  );
}
