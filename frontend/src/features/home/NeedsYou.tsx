import { CircleCheck } from "lucide-react";
import { Link } from "react-router";
import { useMay, useOrg } from "@/api";
import { useWaitingByLabel } from "@/parts/waiting";
import { Card, Money, TONES } from "@/ui";

const FIRST = ["security", "approval", "cash"];
const SCREENS: Record<string, string> = { approval: "/approvals", cash: "/cash" };
const rank = (kind: string) => (FIRST.includes(kind) ? FIRST.indexOf(kind) : FIRST.length);

export function NeedsYou({ className }: { className: string }) {
  const { currency } = useOrg();
  const may = useMay();
  const waiting = useWaitingByLabel()
    .filter(({ kind }) => kind !== "approval" || may("approve") || !may("work"))
    .toSorted((a, b) => rank(a.kind) - rank(b.kind) || b.count - a.count);
  return (
    <Card title={may("work") ? "Needs you" : "Needs a person"} className={className}>
      {waiting.length === 0 && (
        <p className="flex flex-col items-center gap-2 py-12 text-muted">
          <CircleCheck className="size-5 text-good" /> Nothing is waiting.
        </p>
      )}
      <div className="-mx-2 -my-1">
        {waiting.map(({ kind, label, count, amount }) => (
          <Link
            key={kind}
            to={SCREENS[kind] ?? `/inbox?kind=${kind}`}
            className="flex h-9 items-center gap-2.5 rounded-md px-2 hover:bg-wash"
          >
            <span
              className={`min-w-7 rounded px-1 text-center text-xs/5 font-semibold tabular-nums ${kind === "security" ? TONES.bad : "bg-wash"}`}
            >
              {count.toLocaleString()}
            </span>
            <span className="flex-1 truncate">{label}</span>
            {amount > 0 && <Money amount={amount} currency={currency} className="text-muted" />}
          </Link>
        ))}
      </div>
    </Card>
  );
}
