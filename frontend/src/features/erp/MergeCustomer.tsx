import { Merge, Undo2 } from "lucide-react";
import { useState } from "react";
import { api, client, reply, useAct, useList, useMay, type Schemas } from "@/api";
import { humanize } from "@/lib/words";
import { CustomerLine } from "@/parts/Picker";
import { Button, Dialog, Facts, Field, Form, Input, Notice, ReasonDialog, useDebounced } from "@/ui";

export default function MergeCustomer({ id }: { id: string }) {
  const customer = api.useSuspenseQuery("get", "/v1/customers/{id}", { params: { path: { id } } }).data;
  const may = useMay();
  if (!may("load")) return null;
  return (
    <div className="flex flex-wrap gap-2">
      <Dialog
        title={`Merge ${customer.name}`}
        description="For one customer that is here twice. Choose the one to keep."
        trigger={<Button icon={Merge}>Merge into another customer</Button>}
      >
        <Choose id={id} name={customer.name} />
      </Dialog>
      <Unmerge from={customer} />
    </div>
  );
}

/** One button for each customer that was merged into this one. Its key tells it from another of the same name. */
function Unmerge({ from }: { from: Schemas["CustomerView"] }) {
  const merged = useList("/v1/customers", { merged_into_id: from.id }).items;
  const names = [from, ...merged].map((customer) => customer.name);
  const labeled = merged.map(({ id, name, external_id }) => ({
    id,
    name: names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${external_id})`,
  }));
  return labeled.map(({ id, name }) => (
    <ReasonDialog
      key={id}
      trigger={<Button icon={Undo2}>Undo the merge of {name}</Button>}
      title={`Undo the merge of ${name}`}
      description="It gets back its name and all that the merge moved."
      submit="Undo the merge"
      done="They are two customers again"
      onSubmit={(reason) => client.POST("/v1/customers/{id}/unmerge", { params: { path: { id } }, body: { reason } })}
    />
  ));
}

/** Until something is typed, customers who share the first long word of its name come first. */
function Choose({ id, name }: { id: string; name: string }) {
  const [text, setText] = useState("");
  const q = useDebounced(text) || undefined;
  const alike = useList("/v1/customers", { q: name.match(/\S{4,}/)?.[0] ?? name, limit: 8, sort: "name" }).items;
  const found = useList("/v1/customers", { q, limit: 8, sort: "name" }).items;
  const offered = new Map([...(q ? [] : alike), ...found].map((other) => [other.id, other]));
  const preview = useAct((into_id: string) =>
    reply(client.POST("/v1/customers/{id}/merge-preview", { params: { path: { id } }, body: { into_id } })),
  );
  if (preview.data) return <Confirm preview={preview.data} back={preview.reset} />;
  return (
    <>
      <Field label="Customer to keep">
        <Input type="search" maxLength={200} value={text} onChange={(event) => setText(event.target.value)} />
      </Field>
      <div className="flex flex-col gap-1">
        {[...offered.values()]
          .filter((other) => other.id !== id && !other.merged_into_id)
          .slice(0, 8)
          .map((other) => (
            <button
              key={other.id}
              className="flex items-center gap-3 rounded-md px-2 py-1.5 hover:bg-wash"
              onClick={() => preview.mutate(other.id)}
            >
              <CustomerLine customer={other} />
            </button>
          ))}
      </div>
    </>
  );
}

function Confirm({ preview, back }: { preview: Schemas["MergePreview"]; back: () => void }) {
  const { customer, into, moves, emails } = preview;
  const request = { params: { path: { id: customer.id } }, body: { into_id: into.id } };
  return (
    <Form
      submit="Merge"
      done={`Merged into ${into.name}`}
      onSubmit={() => client.POST("/v1/customers/{id}/merge", request)}
      buttons={<Button onClick={back}>Back</Button>}
    >
      <Facts
        items={{
          Kept: into.name === customer.name ? `${into.name} (${into.external_id})` : into.name,
          Moves:
            Object.entries(moves)
              .map(([kind, count]) => `${humanize(kind)}: ${count}`)
              .join(", ") || "Only its name",
          "Mail goes to": emails.join(", ") || "Nobody yet",
        }}
      />
      <Notice>Both names will mean {into.name}, in files and at the bank. Locked periods keep the two apart.</Notice>
    </Form>
  );
}
