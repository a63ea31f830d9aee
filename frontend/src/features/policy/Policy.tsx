import { useState } from "react";
import { useMay, useOrg, type Schemas } from "@/api";
import { humanize } from "@/lib/words";
import { changeSettings, MODES, savedOrWaiting } from "@/parts/settings";
import { Card, Field, Form, Input, MoneyInput } from "@/ui";
import { Grants } from "./Grants";
import { History } from "./History";
import { Models } from "./Models";

const AMOUNTS = {
  credit_per_customer: ["Credit to one customer", "In any 30 days, forgiven short pays included."],
  credit_in_all: ["Credit to all customers", "In any 30 days."],
  plan_amount: ["Largest payment plan", "A larger one needs approval."],
} as const;
const COUNTS = {
  plan_instalments: ["Most instalments in a plan", "A longer one needs approval.", 60],
  min_confidence: ["Least confidence of a model, %", "Below this, a person decides.", 100],
  min_fee_evidence: ["Least evidence for a fee dispute, %", "Below this, the owner is asked first.", 100],
} as const;

const keys = <T extends object>(table: T) => Object.keys(table) as (keyof T)[];

export default function Policy() {
  const org = useOrg();
  const readOnly = !useMay()("configure");
  return (
    <>
      <Card title="Mode" description="Tightening a control applies at once. Loosening one waits for a second person.">
        <Form
          key={org.mode}
          readOnly={readOnly}
          submit="Change mode"
          done={savedOrWaiting}
          onSubmit={(field) => changeSettings({ mode: field("mode") as typeof org.mode })}
        >
          <div role="radiogroup" aria-label="Mode" className="grid gap-3 md:grid-cols-3">
            {keys(MODES).map((mode) => (
              <label
                key={mode}
                className="flex gap-2.5 rounded-lg border p-3 has-checked:border-accent has-checked:bg-accent-wash"
              >
                <input
                  type="radio"
                  name="mode"
                  value={mode}
                  defaultChecked={mode === org.mode}
                  className="mt-1 shrink-0 self-start"
                />
                <span>
                  <span className="block font-medium">{humanize(mode)}</span>
                  <span className="text-muted">{MODES[mode]}</span>
                </span>
              </label>
            ))}
          </div>
        </Form>
      </Card>
      <Card
        title="What Settle may do alone"
        description="The same limits bind collectors. Write-offs, refunds and concessions to key accounts always need approval."
      >
        <Limits key={JSON.stringify(org.limits)} limits={org.limits} currency={org.currency} readOnly={readOnly} />
      </Card>
      <Grants readOnly={readOnly} />
      <Models />
      <History fields={["mode", "paused", "limits", "grants", "payment_instructions"]} />
    </>
  );
}

function Limits({ limits, currency, readOnly }: { limits: Schemas["Limits"]; currency: string; readOnly: boolean }) {
  const [amounts, setAmounts] = useState<Record<keyof typeof AMOUNTS, number | null>>(limits);
  const save = (field: (name: string) => string) =>
    changeSettings({
      limits: Object.fromEntries([
        ...keys(AMOUNTS).map((name) => [name, amounts[name]]),
        ...keys(COUNTS).map((name) => [name, Number(field(name))]),
      ]),
    });
  return (
    <Form readOnly={readOnly} submit="Save limits" done={savedOrWaiting} onSubmit={save}>
      <div className="grid gap-4 md:grid-cols-3">
        {keys(AMOUNTS).map((name) => (
          <Field key={name} label={AMOUNTS[name][0]} hint={AMOUNTS[name][1]}>
            <MoneyInput
              required
              currency={currency}
              value={amounts[name]}
              onChange={(amount) => setAmounts({ ...amounts, [name]: amount })}
            />
          </Field>
        ))}
        {keys(COUNTS).map((name) => (
          <Field key={name} label={COUNTS[name][0]} hint={COUNTS[name][1]}>
            <Input type="number" required name={name} min={0} max={COUNTS[name][2]} defaultValue={limits[name]} />
          </Field>
        ))}
      </div>
    </Form>
  );
}
