import { Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { client, reply, useAct, useList, type Schemas } from "@/api";
import { humanize } from "@/lib/words";
import {
  Boundary,
  Button,
  Card,
  Checkbox,
  Day,
  Empty,
  Facts,
  Field,
  FormDialog,
  Input,
  Notice,
  Status,
  Switch,
} from "@/ui";
import { Deliveries } from "./Deliveries";
import { SecretDialog, type Secret } from "./parts";

type Webhook = Schemas["WebhookView"];
type OnSecret = (made: { secret: string }) => void;

const TOPICS = [
  "allocations",
  "payments",
  "invoices",
  "credit_notes",
  "customers",
  "approvals",
  "work_items",
  "checkpoints",
];

export default function Webhooks() {
  const list = useList("/v1/webhooks");
  const [secret, setSecret] = useState<Secret>();
  const show: OnSecret = ({ secret: value }) =>
    setSecret({
      title: "The signing secret",
      label: "Secret",
      value,
      advice: "Give it to the receiver, to check each delivery with. It is not shown again.",
    });
  const add = (
    <FormDialog
      title="Add a webhook"
      trigger={
        <Button variant="primary" icon={Plus}>
          Add webhook
        </Button>
      }
      submit="Add"
      onSubmit={(_, all) => reply(client.POST("/v1/webhooks", { body: filledIn(all) }))}
      onDone={show}
    >
      <Fields />
    </FormDialog>
  );
  return (
    <>
      <Card title="Webhooks" actions={add}>
        <p className="text-muted">
          Settle posts each change to another system as it happens, signed, and tries again for three days.
        </p>
        {list.error && <Notice tone="bad">{list.error.message}</Notice>}
        {!list.loading && !list.error && !list.items.length && (
          <Empty icon={WebhookIcon} title="No webhooks">
            Add one to tell an ERP about applied cash, or to send an auditor each signed checkpoint.
          </Empty>
        )}
      </Card>
      {list.items.map((webhook) => (
        <WebhookCard key={webhook.id} webhook={webhook} onSecret={show} />
      ))}
      <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />
    </>
  );
}

const filledIn = (all: FormData) => ({
  name: String(all.get("name")),
  url: String(all.get("url")),
  topics: all.getAll("topics").map(String),
});

function Fields({ webhook }: { webhook?: Webhook }) {
  return (
    <>
      <Field label="Name">
        <Input name="name" required maxLength={300} defaultValue={webhook?.name} />
      </Field>
      <Field label="URL">
        <Input name="url" type="url" required placeholder="https://" defaultValue={webhook?.url} />
      </Field>
      <fieldset>
        <legend className="font-medium">Send changes to</legend>
        <div className="my-1.5 grid grid-cols-2 gap-1.5">
          {[...new Set([...TOPICS, ...(webhook?.topics ?? [])])].map((topic) => (
            <Checkbox
              key={topic}
              name="topics"
              value={topic}
              label={humanize(topic)}
              defaultChecked={webhook?.topics.includes(topic)}
            />
          ))}
        </div>
        <p className="text-xs text-muted">With none ticked, it gets every change.</p>
      </fieldset>
    </>
  );
}

function WebhookCard({ webhook, onSecret }: { webhook: Webhook; onSecret: OnSecret }) {
  const params = { path: { id: webhook.id } };
  const change = (body: Schemas["WebhookPatch"]) => reply(client.PATCH("/v1/webhooks/{id}", { params, body }));
  const toggle = useAct((active: boolean) => change({ active }));
  const state = !webhook.active ? "paused" : webhook.failing ? "failing" : "active";
  const actions = (
    <>
      <Switch label="On" checked={webhook.active} onCheckedChange={(active) => toggle.mutate(active)} />
      <FormDialog
        title="Edit webhook"
        trigger={<Button>Edit</Button>}
        submit="Save"
        onSubmit={(_, all) => change(filledIn(all))}
      >
        <Fields webhook={webhook} />
      </FormDialog>
      <FormDialog
        title="Replace the signing secret?"
        description="The present one goes on working for a day, while the receiver changes over."
        trigger={<Button>New secret</Button>}
        submit="Replace"
        onSubmit={() => reply(client.POST("/v1/webhooks/{id}/rotate", { params }))}
        onDone={onSecret}
      />
      <FormDialog
        danger
        title="Remove this webhook?"
        description="Its log, and whatever it has yet to send, go with it."
        trigger={<Button variant="danger">Remove</Button>}
        submit="Remove"
        onSubmit={() => reply(client.DELETE("/v1/webhooks/{id}", { params }))}
      />
    </>
  );
  return (
    <Card title={webhook.name || new URL(webhook.url).host} actions={actions}>
      {webhook.stopped_because && (
        <Notice tone="warn" title="Settle turned it off">
          {webhook.stopped_because} Turned back on, it gets all that it missed.
        </Notice>
      )}
      <Facts
        items={{
          Status: <Status value={state} tone={state === "failing" ? "bad" : undefined} />,
          URL: webhook.url,
          Sends: webhook.topics.map(humanize).join(", ") || "Every change",
          "Last delivered": <Day at={webhook.last_delivered_at} />,
        }}
      />
      <Boundary>
        <Deliveries id={webhook.id} />
      </Boundary>
    </Card>
  );
}
