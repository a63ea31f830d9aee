import { keepPreviousData } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api, client, reply, useMay, useOrg, type Schemas } from "@/api";
import { dated } from "@/lib/dates";
import { weekday } from "@/lib/changes";
import { Letter } from "@/parts/Letter";
import { changeSettings } from "@/parts/settings";
import { SettingsForm, WaitingChanges } from "@/parts/SettingsForm";
import { Button, Card, Checkbox, Field, Input, Notice, Segments, Textarea, useDebounced, type Read } from "@/ui";

type Ladder = Required<Schemas["Ladder"]>;
type Rung = Schemas["Rung"];

const NEW_RUNG = { subject: "{total} is overdue", opening: "The following is past due.", closing: "Thank you." };
const NUMBERS = {
  daily_cap: ["Most mails a day", 0, 10_000],
  repeat_days: ["Repeat the last, in days", 5, 365],
  from_hour: ["From hour", 0, 23],
  until_hour: ["Until hour", 1, 24],
} as const;

const save = (body: Ladder) => reply(client.PUT("/v1/collections/settings", { body }));

export default function Reminders() {
  const { payment_instructions, timezone } = useOrg();
  const settings = api.useSuspenseQuery("get", "/v1/collections/settings").data;
  const ladder = settings.ladder as Ladder;
  const saveTimes = (field: Read, all: FormData) =>
    save({
      ...ladder,
      ...Object.fromEntries(Object.keys(NUMBERS).map((name) => [name, Number(field(name))])),
      weekdays: all.getAll("weekday").map(Number),
    });
  return (
    <>
      {settings.held_because && (
        <Notice tone="warn" title="Reminders are on hold">
          {dated(settings.held_because)}
        </Notice>
      )}
      <WaitingChanges action="change_ladder" />
      <WaitingChanges />
      <Wording key={JSON.stringify(ladder.rungs)} ladder={ladder} />
      <Card title="Payment instructions" description="Printed in every reminder. A change needs a second person.">
        <SettingsForm
          key={payment_instructions}
          submit="Save instructions"
          onSubmit={(field) => changeSettings({ payment_instructions: field("text") })}
        >
          <Textarea
            name="text"
            aria-label="Payment instructions"
            className="block w-full"
            defaultValue={payment_instructions}
            placeholder="Such as your bank, account number and the reference to quote"
          />
        </SettingsForm>
      </Card>
      <Card title="When reminders go" description={`Hours are in ${timezone.replaceAll("_", " ")} time.`}>
        <SettingsForm submit="Save times" onSubmit={saveTimes}>
          <div role="group" aria-label="Days" className="flex flex-wrap gap-4">
            {[0, 1, 2, 3, 4, 5, 6].map((day) => (
              <Checkbox
                key={day}
                name="weekday"
                value={day}
                label={weekday(day)}
                defaultChecked={ladder.weekdays.includes(day)}
              />
            ))}
          </div>
          <div className="grid grid-cols-2 gap-4 md:grid-cols-4">
            {Object.entries(NUMBERS).map(([name, [label, min, max]]) => (
              <Field key={name} label={label}>
                <Input
                  type="number"
                  required
                  {...{ name, min, max }}
                  defaultValue={ladder[name as keyof typeof NUMBERS]}
                />
              </Field>
            ))}
          </div>
        </SettingsForm>
      </Card>
    </>
  );
}

function Wording({ ladder }: { ladder: Ladder }) {
  const readOnly = !useMay()("configure");
  const [rungs, setRungs] = useState(ladder.rungs);
  const [index, setIndex] = useState(0);
  const rung = rungs[index];
  const change = (changes: Partial<Rung>) => setRungs(rungs.with(index, { ...rung!, ...changes }));
  const text = (name: "subject" | "opening" | "closing") => ({
    required: true,
    value: rung?.[name],
    onChange: (event: { target: { value: string } }) => change({ [name]: event.target.value }),
  });
  function add() {
    setRungs([...rungs, { ...NEW_RUNG, days_overdue: (rungs.at(-1)?.days_overdue ?? 0) + 14 }]);
    setIndex(rungs.length);
  }
  function remove() {
    setRungs(rungs.toSpliced(index, 1));
    setIndex(0);
  }
  return (
    <Card title="Wording" description="Each customer gets one mail for all that is overdue, with a statement.">
      <div className="flex gap-2">
        <Segments
          label="Reminder"
          value={String(index)}
          onChange={(chosen) => setIndex(Number(chosen))}
          options={Object.fromEntries(rungs.map((each, n) => [n, `Day ${each.days_overdue}`]))}
        />
        {!readOnly && rungs.length < 10 && (
          <Button variant="ghost" icon={Plus} aria-label="Add a reminder" onClick={add} />
        )}
      </div>
      <div className="grid items-start gap-5 lg:grid-cols-2">
        <SettingsForm
          submit="Save wording"
          onSubmit={() => save({ ...ladder, rungs })}
          onDone={({ approval_id }) => approval_id && (setRungs(ladder.rungs), setIndex(0))}
          buttons={
            rung && (
              <Button variant="ghost" onClick={remove}>
                Remove this one
              </Button>
            )
          }
        >
          {rung ? (
            <>
              <Field label="Days overdue">
                <Input
                  type="number"
                  required
                  min={1}
                  max={365}
                  value={rung.days_overdue || ""}
                  onChange={(event) => change({ days_overdue: Number(event.target.value) })}
                />
              </Field>
              <Field label="Subject" hint="{customer}, {company} and {total} are filled in.">
                <Input {...text("subject")} />
              </Field>
              <Field label="Before the invoices">
                <Textarea {...text("opening")} />
              </Field>
              <Field label="After the invoices">
                <Textarea {...text("closing")} />
              </Field>
            </>
          ) : (
            <Notice tone="warn">With none, no reminder is sent.</Notice>
          )}
        </SettingsForm>
        {rung && <Preview rung={rung} />}
      </div>
    </Card>
  );
}

function Preview({ rung }: { rung: Rung }) {
  const body = { rung: useDebounced(rung, 300) };
  const enabled = Object.values(body.rung).every(Boolean);
  const { data, error } = api.useQuery(
    "post",
    "/v1/collections/preview",
    { body },
    { enabled, placeholderData: keepPreviousData },
  );
  if (error) return <Notice tone="bad">{error.detail}</Notice>;
  return data && <Letter subject={data.subject} party="A preview, to a made-up customer" text={data.text} />;
}
