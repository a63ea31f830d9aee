import type { Schemas } from "@/api";
import { changeLines } from "@/lib/changes";
import { FieldChanges } from "@/parts/FieldChanges";
import { Journal } from "@/parts/Journal";
import { Letter } from "@/parts/Letter";
import { Badge, RecordLink } from "@/ui";

// Where a customer stands on the ladder follows from the mail, and would only distract from it.
const isBookkeeping = (change: Schemas["Change"]) => change.label === "Chase";

export function Changes({ changes }: { changes: Schemas["Change"][] }) {
  const records = changes.filter((each) => changeLines(each.fields ?? [], "USD").length && !isBookkeeping(each));
  const journal = changes.filter((each) => each.kind === "journal");
  return (
    <div className="space-y-3">
      {records.map((change, index) => (
        <div key={index} className="space-y-2 rounded-lg border px-4 py-3">
          <p className="font-medium">
            <RecordLink id={change.record_id}>{change.label.replace(/^Org\b/, "Settings of")}</RecordLink>{" "}
            {change.kind === "create" && <Badge tone="info">New</Badge>}
          </p>
          <FieldChanges changes={change.fields ?? []} currency={change.currency} />
        </div>
      ))}
      {journal.length > 0 && (
        <div className="overflow-hidden rounded-lg border [--gutter:1rem]">
          <Journal entries={journal} />
        </div>
      )}
      {changes
        .filter((each) => each.kind === "mail")
        .map(({ label, to = [], text, attachments }, index) => (
          <Letter
            key={index}
            subject={label}
            party={`To ${to.join(", ")}`}
            text={text ?? ""}
            attachments={attachments}
          />
        ))}
    </div>
  );
}
