import { ArrowRight } from "lucide-react";
import { type ReactNode } from "react";
import { useOrg } from "@/api";
import { changeLines, type ChangeLine, type FieldChange } from "@/lib/changes";
import { Facts } from "@/ui";
import { GrantName } from "./grants";

export function FieldChanges({ changes, currency }: { changes: readonly FieldChange[]; currency?: string | null }) {
  const home = useOrg().currency;
  const lines = changeLines(changes, currency ?? home);
  return <Facts items={lines.map((line): [string, ReactNode] => [line.label, <Values line={line} />])} />;
}

function Values({ line }: { line: ChangeLine }) {
  if ("grant" in line) return <GrantName grant={line.grant} />;
  return (
    <span className="flex flex-wrap items-center gap-x-2 whitespace-pre-wrap wrap-anywhere tabular-nums">
      {line.old && (
        <>
          <span className="text-muted">{line.old}</span>
          <ArrowRight role="img" aria-label="becomes" className="size-3.5 text-muted" />
        </>
      )}
      <span className="font-medium">{line.new || "None"}</span>
    </span>
  );
}
