import { useMay, useOrg } from "@/api";
import { formatDay } from "@/lib/dates";
import { changeSettings } from "@/parts/settings";
import { SettingsForm, WaitingChanges } from "@/parts/SettingsForm";
import { Card, Field, Input, Notice } from "@/ui";
import { History } from "./History";

export default function PeriodLock() {
  const { locked_through, business_date } = useOrg();
  return (
    <>
      <WaitingChanges />
      <Card
        title="Period lock"
        description="A locked period's figures never move. Late facts are booked on the first open day."
      >
        <Notice tone={locked_through ? "good" : "neutral"}>
          {locked_through ? `The books are locked through ${formatDay(locked_through)}.` : "No period is locked."}
        </Notice>
        {useMay()("configure") && (
          <SettingsForm
            key={locked_through}
            submit="Save"
            onSubmit={(field) => changeSettings({ locked_through: field("day") || null })}
          >
            <div className="max-w-sm">
              <Field label="Lock through" hint="An earlier date, or none, reopens a period and needs a second person.">
                <Input type="date" name="day" max={business_date} defaultValue={locked_through ?? ""} />
              </Field>
            </div>
          </SettingsForm>
        )}
      </Card>
      <History fields={["locked_through"]} />
    </>
  );
}
