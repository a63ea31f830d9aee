import { Download } from "lucide-react";
import type { Schemas } from "@/api";
import { saveAs } from "@/lib/files";
import { formatMicrodollars } from "@/lib/money";
import { humanize } from "@/lib/words";
import { Button, Disclosure, Quoted } from "@/ui";

export function Exchange({ exchange, use }: { exchange: Schemas["ModelExchange"]; use: Schemas["ModelUse"] }) {
  return (
    <div className="space-y-2">
      <p className="text-muted">
        {exchange.model} read {use.input_tokens.toLocaleString()} tokens and wrote {use.output_tokens.toLocaleString()},
        for {formatMicrodollars(use.cost_microdollars)}.
      </p>
      <Verbatim title="Exactly what the model saw" text={exchange.input} file="model-input.txt" />
      <Verbatim title="What it answered" text={exchange.output} file="model-output.txt" />
    </div>
  );
}

function Verbatim({ title, text, file }: { title: string; text: string | null; file: string }) {
  if (text === null) return <p className="text-muted">{title} has been erased, on the record.</p>;
  return (
    <Disclosure title={title}>
      <Outline value={text} />
      <Button icon={Download} onClick={() => saveAs(file, new Blob([text], { type: "text/plain" }))}>
        Save the exact bytes
      </Button>
    </Disclosure>
  );
}

function unpacked(value: unknown): unknown {
  try {
    return typeof value === "string" && /^[[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** A request's nested parts as an outline, with every word of it and none of its punctuation. */
function Outline({ value }: { value: unknown }) {
  const content = unpacked(value);
  if (typeof content !== "object" || content === null) return <Quoted text={String(content ?? "None")} />;
  return (
    <div className="space-y-1.5 text-xs">
      {Object.entries(content).map(([name, part]) => (
        <div key={name}>
          {!Array.isArray(content) && <p className="font-medium text-muted">{humanize(name)}</p>}
          <div className={Array.isArray(content) ? "" : "border-l pl-2.5"}>
            <Outline value={part} />
          </div>
        </div>
      ))}
    </div>
  );
}
