import { Mail } from "lucide-react";
import { api, useList, type QueryOf, type Schemas } from "@/api";
import { dated } from "@/lib/dates";
import { useFilters } from "@/lib/url";
import { humanize } from "@/lib/words";
import { Outcome } from "@/parts/decisions";
import { IncomingLetter, useMessage } from "@/parts/IncomingLetter";
import { TwoLines } from "@/parts/TwoLines";
import {
  Badge,
  ChipFilter,
  Day,
  Empty,
  Facts,
  ListPage,
  Notice,
  Pane,
  RecordLink,
  Section,
  SelectFilter,
  type Column,
  type Tone,
} from "@/ui";
import { Actions } from "./Actions";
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
          <ChipFilter names={["customer_id"]}>One customer</ChipFilter>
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
      <RecordLink id={id}>{dated(data.summary)}</RecordLink> <Outcome status={data.status} />
      <p className="text-muted">{data.status === "executed" ? data.reason : data.policy_reason}</p>
    </div>
  );
}
