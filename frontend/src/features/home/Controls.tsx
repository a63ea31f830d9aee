import { CalendarDays, Pause, Play } from "lucide-react";
import { useState } from "react";
import { useAct, useMay, useOrg } from "@/api";
import { addDays, dated, formatDay } from "@/lib/dates";
import { sum } from "@/lib/money";
import { plural } from "@/lib/words";
import { run } from "@/parts/run";
import { changeSettings } from "@/parts/settings";
import { Button, Menu, MenuItem, MenuLabel } from "@/ui";

/** Pausing asks nothing: in the moment that it is needed, a second click is one too many. */
export function KillSwitch() {
  const { paused } = useOrg();
  const flip = useAct(() => changeSettings({ paused: !paused }));
  if (!useMay()("configure")) return null;
  return (
    <Button
      variant={paused ? "secondary" : "danger"}
      className={paused ? "text-ink" : ""}
      icon={paused ? Play : Pause}
      busy={flip.isPending}
      onClick={() => flip.mutate()}
    >
      {paused ? "Resume agent" : "Pause agent"}
    </Button>
  );
}

const STEPS = { "Run today again": 0, "Step one day": 1, "Step one week": 7 };

export function Clock() {
  const today = useOrg().business_date;
  const [progress, setProgress] = useState("");
  const step = useAct((days: number) => run(addDays(today, days), setProgress), {
    done: ({ as_of, stopped, decisions }) =>
      stopped ?? `${formatDay(as_of)}: ${plural(sum(Object.values(decisions)), "decision")}`,
  });
  if (!useMay()("run")) return null;
  return (
    <Menu
      trigger={
        <Button icon={CalendarDays} busy={step.isPending}>
          {(step.isPending && dated(progress)) || "Step the clock"}
        </Button>
      }
    >
      <MenuLabel>A sandbox moves only when you say.</MenuLabel>
      {Object.entries(STEPS).map(([label, days]) => (
        <MenuItem key={label} onSelect={() => step.mutate(days)}>
          {label}
        </MenuItem>
      ))}
    </Menu>
  );
}
