import { Mail } from "lucide-react";
import { api, client, reply, useList, useMay, type QueryOf, type Schemas } from "@/api";
import { useFilters } from "@/lib/url";
import { humanize } from "@/lib/words";
import { Outcome } from "@/parts/decisions";
import { IncomingLetter, useMessage } from "@/parts/IncomingLetter";
import { chosenCustomer, CustomerField } from "@/parts/Picker";
import { TwoLines } from "@/parts/TwoLines";
import {
  Badge,
  Button,
  Day,
  Empty,
  Facts,
  Field,
  FormDialog,
  ListPage,
  Notice,
  Pane,
  ReasonDialog,
  RecordLink,
  Section,
  SelectFilter,
  Textarea,
  type Column,
  type Tone,
} from "@/ui";
import { Folders } from "./Folders";

type Message = Schemas["MessageView"];

const STATES: Record<Message["status"], [string, Tone]> = {
  waiting: ["Needs a person", "warn"],
  blocked: ["Blocked", "bad"],
  handled: ["Handled", "good"],
  read: ["Read by a person", "neutral"],
  new: ["Not read yet", "info"],
  screened: ["Being read", "info"],
  ignored: ["Automatic", "neutral"],
  shadow: ["Read in shadow", "neutral"],
};
const LABELS = Object.fromEntries(Object.entries(STATES).map(([status, [label]]) => [status, label]));
const State = ({ status }: Pick<Message, "status">) => <Badge tone={STATES[status][1]}>{STATES[status][0]}</Badge>;

const COLUMNS: Column<Message>[] = [
  {
    header: "Mail",
    grow: true,
    cell: ({ words, customer_name, domain }) => (
      <TwoLines under={words ? words.text.slice(0, 200) || words.subject : "Erased"}>
        {customer_name ?? words?.sender ?? domain}
      </TwoLines>
    ),
  },
  { header: "Status", cell: (each) => <State status={each.status} /> },
  { header: "Date", minor: true, cell: (each) => <Day on={each.dated_on} /> },
];

export default function Received() {
  const [{ status, customer_id }] = useFilters<QueryOf<"/v1/messages">>();
  return (
    <ListPage
      queue
      title="Mail"
      list={useList("/v1/messages", { status, customer_id, sort: "-id" })}
      columns={COLUMNS}
      filters={
        <>
          <Folders />
          <SelectFilter name="status" label="Any status" options={LABELS} />
        </>
      }
      empty={
        <Empty icon={Mail} title="No mail here">
          Customers' replies and remittance advice appear here, with what Settle made of each.
        </Empty>
      }
      detail={(id) => <MessagePane id={id} />}
    />
  );
}

function MessagePane({ id }: { id: string }) {
  const message = useMessage(id);
  return (
    <Pane
      title={message.words?.subject || "Mail"}
      subtitle={
        <>
          <State status={message.status} /> <Day on={message.dated_on} />
          {message.customer_name && <RecordLink id={message.customer_id}>{message.customer_name}</RecordLink>}
        </>
      }
      actions={<Actions message={message} />}
    >
      {!message.authenticated && !message.automatic && (
        <Notice tone="warn">The sender could not be authenticated, so this may not be from who it says.</Notice>
      )}
      <IncomingLetter id={id} />
      <Facts
        items={{
          "Read as": message.intents.map(humanize).join(", "),
          Invoices: message.invoice_ids.length > 0 && (
            <span className="flex flex-wrap gap-x-3">
              {message.invoice_ids.map((each, n) => (
                <RecordLink key={each} id={each}>
                  {message.invoice_numbers[n]}
                </RecordLink>
              ))}
            </span>
          ),
          "In reply to": message.answers_id && <RecordLink id={message.answers_id}>Our mail</RecordLink>,
        }}
      />
      {message.decision_ids.length > 0 && (
        <Section title="What came of it">
          {message.decision_ids.map((each) => (
            <DecisionLine key={each} id={each} />
          ))}
        </Section>
      )}
    </Pane>
  );
}

function DecisionLine({ id }: { id: string }) {
  const { data } = api.useQuery("get", "/v1/decisions/{id}", { params: { path: { id } } });
  if (!data) return null;
  return (
    <div>
      <RecordLink id={id}>{data.summary}</RecordLink> <Outcome status={data.status} />
      <p className="text-muted">{data.status === "executed" ? data.reason : data.policy_reason}</p>
    </div>
  );
}

function Actions({ message }: { message: Message }) {
  const may = useMay();
  const params = { path: { id: message.id } };
  const doubted =
    message.status === "blocked" || (message.status === "waiting" && !(message.authenticated && message.customer_id));
  const vouch = (field: (name: string) => string) =>
    reply(
      client.POST("/v1/messages/{id}/vouch", {
        params,
        body: { customer_id: chosenCustomer(field), reason: field("reason") },
      }),
    );
  return (
    <>
      {may("work") && message.status === "waiting" && (
        <ReasonDialog
          trigger={
            <Button variant="primary" hotkey="d">
              Mark as dealt with
            </Button>
          }
          title="Mark as dealt with"
          description="Reminders to this customer may then resume."
          submit="Done"
          done="Marked as dealt with"
          onSubmit={(reason) => reply(client.POST("/v1/messages/{id}/resolve", { params, body: { reason } }))}
        />
      )}
      {may("configure") && doubted && message.words && (
        <FormDialog
          trigger={<Button>Vouch for the sender</Button>}
          title="Say whose mail this is"
          description="Check by phone, on a number that you already had. Its words are still screened."
          submit="Vouch"
          done="It will be read in the next run"
          onSubmit={vouch}
        >
          <CustomerField />
          <Field label="How you checked">
            <Textarea name="reason" required maxLength={2000} />
          </Field>
        </FormDialog>
      )}
      {may("administer") && message.words && (
        <ReasonDialog
          trigger={
            <Button variant="ghost" className="ml-auto">
              Erase
            </Button>
          }
          title="Erase this mail for good"
          description="Its text, its sender and any model's copy go. The reason stays, so do not name the person in it."
          submit="Erase"
          danger
          done="Erased"
          onSubmit={(reason) => reply(client.POST("/v1/erasures", { body: { message_ids: [message.id], reason } }))}
        />
      )}
    </>
  );
}
