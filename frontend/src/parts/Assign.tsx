import { client, reply } from "@/api";
import { plural } from "@/lib/words";
import { Button, Field, FormDialog, Select, type Read } from "@/ui";
import { useCollectors } from "./people";

export function Assign({ ids, onDone }: { ids: string[]; onDone: () => void }) {
  const collectors = useCollectors();
  const assign = (field: Read) =>
    reply(
      client.POST("/v1/collections/assignments", {
        body: { customer_ids: ids, collector_id: field("collector") || null },
      }),
    );
  return (
    <FormDialog
      trigger={<Button>Assign {ids.length} to a collector</Button>}
      title={`Assign ${plural(ids.length, "customer")}`}
      submit="Assign"
      done="Assigned"
      onSubmit={assign}
      onDone={onDone}
    >
      <Field label="Collector">
        <Select name="collector" options={{ ...collectors, "": "Nobody" }} />
      </Field>
    </FormDialog>
  );
}
