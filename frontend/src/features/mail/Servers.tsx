import { api, client, reply, useAct, useMay, useOrg, type Schemas } from "@/api";
import { Button, Card, Checkbox, Field, Form, Input, Notice, Section, type Read } from "@/ui";

type Protocol = "smtp" | "imap";

function account(field: Read, protocol: Protocol): Schemas["AccountIn"] | null {
  const part = (name: string) => field(`${protocol}.${name}`);
  if (!part("host")) return null;
  return {
    host: part("host"),
    port: Number(part("port")),
    starttls: Boolean(part("starttls")),
    username: part("username"),
    password: part("password") || null,
  };
}

const save = (field: Read) =>
  reply(
    client.PUT("/v1/mailbox", {
      body: {
        address: field("address"),
        receiver: field("microsoft") ? "" : field("receiver") || null,
        folder: field("folder"),
        smtp: account(field, "smtp"),
        imap: account(field, "imap"),
      },
    }),
  );

export default function Servers() {
  const [readOnly, { is_sandbox }] = [!useMay()("administer"), useOrg()];
  const mailbox = api.useSuspenseQuery("get", "/v1/mailbox").data;
  const check = useAct(() => reply(client.POST("/v1/mailbox/check")));
  const trouble = check.data && [check.data.smtp, check.data.imap].filter(Boolean).join(" ");
  const test = !is_sandbox && (
    <Button busy={check.isPending} onClick={() => check.mutate()}>
      Test the saved settings
    </Button>
  );
  return (
    <Card
      title="Mail servers"
      description="Where reminders are sent from, and replies are read. Only an owner can change them."
    >
      {is_sandbox && <Notice>A sandbox keeps its mail in the outbox, and uses no server.</Notice>}
      <Form readOnly={readOnly} submit="Save" done="Saved" onSubmit={save} buttons={test}>
        <Field label="Address" hint="Mail comes from it, and replies go to it.">
          <Input type="email" name="address" required defaultValue={mailbox.address ?? ""} />
        </Field>
        <Section
          title="Sending (SMTP)"
          className="border-t pt-4"
          description={
            mailbox.operator_sends_from && `With no server here, mail goes from ${mailbox.operator_sends_from}.`
          }
        >
          <Server protocol="smtp" saved={mailbox.smtp} port={465} />
        </Section>
        <Section title="Reading (IMAP)" className="border-t pt-4">
          <Server protocol="imap" saved={mailbox.imap} port={993} />
          <div className="grid gap-4 md:grid-cols-2">
            <Field label="Folder">
              <Input name="folder" required defaultValue={mailbox.folder} />
            </Field>
            <Field label="Server that checks senders" hint="Such as mx.google.com. Without it, no sender is believed.">
              <Input name="receiver" defaultValue={mailbox.receiver ?? ""} />
            </Field>
          </div>
          <Checkbox
            name="microsoft"
            label="Microsoft 365 checks our senders (it gives no server name)"
            defaultChecked={mailbox.receiver === ""}
          />
        </Section>
      </Form>
      {check.data && (
        <Notice tone={trouble ? "bad" : "good"}>{trouble || "Settle can sign in to your mail servers."}</Notice>
      )}
    </Card>
  );
}

function Server({
  protocol,
  saved,
  port,
}: {
  protocol: Protocol;
  saved: Schemas["MailboxView"]["smtp"];
  port: number;
}) {
  return (
    <div role="group" aria-label={protocol.toUpperCase()} className="space-y-3">
      <div className="grid grid-cols-2 gap-4 md:grid-cols-[2fr_5.5rem_2fr_2fr]">
        <Field label="Server">
          <Input name={`${protocol}.host`} defaultValue={saved?.host} />
        </Field>
        <Field label="Port">
          <Input
            type="number"
            min={1}
            max={65535}
            required
            name={`${protocol}.port`}
            defaultValue={saved?.port ?? port}
          />
        </Field>
        <Field label="User name">
          <Input name={`${protocol}.username`} autoComplete="off" defaultValue={saved?.username} />
        </Field>
        <Field label="Password">
          <Input
            type="password"
            name={`${protocol}.password`}
            autoComplete="new-password"
            placeholder={saved ? "Unchanged" : ""}
          />
        </Field>
      </div>
      <Checkbox
        name={`${protocol}.starttls`}
        label={`Use STARTTLS (port ${protocol === "smtp" ? 587 : 143})`}
        defaultChecked={saved?.starttls}
      />
    </div>
  );
}
