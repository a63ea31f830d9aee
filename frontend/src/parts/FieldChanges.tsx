import { ArrowRight } from "lucide-react";
import { useOrg } from "@/api";
import { changeLines, type FieldChange } from "@/lib/changes";
import { Facts } from "@/ui";

export function FieldChanges({ changes, currency }: { changes: readonly FieldChange[]; currency?: string | null }) {
  const home = useOrg().currency;
  const lines = changeLines(changes, currency ?? home).map((line) => [
    line.label,
    <span className="flex flex-wrap items-center gap-x-2 whitespace-pre-wrap wrap-anywhere tabular-nums">
      {line.old && (
        <>
          <span className="text-muted">{line.old}</span>
          <ArrowRight role="img" aria-label="becomes" className="size-3.5 text-muted" />
        </>
      )}
      <span className="font-medium">{line.new || "None"}</span>
    </span>,
  ]);
  return <Facts items={Object.fromEntries(lines)} />;
}
