import { BookOpenCheck } from "lucide-react";
import { useNavigate } from "react-router";
import { api, client, reply, useList, useMay, type QueryOf, type Schemas } from "@/api";
import { dated } from "@/lib/dates";
import { useFilters } from "@/lib/url";
import { plural } from "@/lib/words";
import { whatBecame } from "@/parts/decisions";
import {
  Badge,
  Button,
  Day,
  Empty,
  Facts,
  ListPage,
  Money,
  Notice,
  Pane,
  ReasonDialog,
  RecordLink,
  SearchFilter,
  Section,
  TabFilter,
  Table,
  type Column,
} from "@/ui";
import { Chart } from "@/ui/charts";
import { PlaybookStatus } from "./PlaybookStatus";

type Playbook = Schemas["PlaybookView"];
type Detail = Schemas["PlaybookDetail"];

const STATUSES = { "": "All", proposed: "Proposed", active: "Active", suspended: "Suspended" };
const agreement = ({ replay }: Pick<Playbook, "replay">) =>
  `${replay.filter((each) => each.agreed).length} of ${replay.length}`;

const COLUMNS: Column<Playbook>[] = [
  { header: "Playbook", grow: true, cell: (each) => each.title },
  { header: "Status", cell: (each) => <PlaybookStatus playbook={each} /> },
  { header: "Agreed in replay", numeric: true, minor: true, cell: agreement },
  { header: "Since", minor: true, cell: (each) => <Day on={each.since} /> },
];

export default function Playbooks() {
  const [{ q, status }] = useFilters<QueryOf<"/v1/playbooks">>();
  return (
    <ListPage
      title="Playbooks"
      description="What you decided again and again, as rules that run once you approve them."
      list={useList("/v1/playbooks", { q, status, sort: "-id" })}
      columns={COLUMNS}
      filters={
        <>
          <TabFilter name="status" label="Status" options={STATUSES} />
          <SearchFilter />
        </>
      }
      empty={
        <Empty icon={BookOpenCheck} title="No playbooks here">
          Settle proposes one when it has seen the same outcome twice for a customer.
        </Empty>
      }
      detail={(id) => <PlaybookPane id={id} />}
    />
  );
}

function PlaybookPane({ id }: { id: string }) {
  const playbook = api.useSuspenseQuery("get", "/v1/playbooks/{id}", { params: { path: { id } } }).data;
  const { bounds, status, note } = playbook;
  return (
    <Pane
      title={playbook.title}
      subtitle={
        <>
          <PlaybookStatus playbook={playbook} />
          <RecordLink id={playbook.customer_id}>{playbook.customer_name}</RecordLink>
        </>
      }
      actions={<Actions playbook={playbook} />}
    >
      {note && (
        <Notice
          tone={status === "suspended" ? "warn" : "neutral"}
          title={status === "suspended" ? "What changed" : undefined}
        >
          {note}
        </Notice>
      )}
      <Facts
        items={{
          "At most": bounds.most && <Money amount={bounds.most} currency={bounds.currency} />,
          "Only when": bounds.whole_invoices && "The cash pays whole invoices",
          Used: status !== "proposed" && plural(playbook.times_used, "time"),
          Limits: "Policy applies to all that it does",
        }}
      />
      <Drift playbook={playbook} />
      <Section title="Replayed over the past" description={`It agrees with ${agreement(playbook)} cases.`}>
        <Table
          label="Past cases"
          rows={playbook.replay}
          columns={[
            {
              header: "On",
              cell: (each) => (
                <RecordLink id={each.source_id}>
                  <Day on={each.on} />
                </RecordLink>
              ),
            },
            {
              header: "Case",
              grow: true,
              cell: ({ text }) => <span className="whitespace-normal">{dated(text)}</span>,
            },
            {
              header: "Playbook",
              cell: ({ agreed }) => <Badge tone={agreed ? "good" : "bad"}>{agreed ? "Agrees" : "Differs"}</Badge>,
            },
          ]}
        />
      </Section>
    </Pane>
  );
}

function Drift({ playbook: { baseline, delays } }: { playbook: Detail }) {
  if (!baseline || !delays.length) return null;
  const { usual, spread } = baseline;
  return (
    <Section
      title="Days past due"
      description="Each invoice by its due date, against the habit that the playbook rests on."
    >
      <Chart
        label="Days past due of each invoice, against the usual range"
        points={delays}
        x={(each) => each.due_on}
        series={[
          { label: "Usual range", shape: "band", color: "good", value: () => [usual - 2 * spread, usual + 2 * spread] },
          { label: "Paid", stack: "days", value: (each) => (each.paid ? each.days : null) },
          { label: "Still unpaid", stack: "days", color: "warn", value: (each) => (each.paid ? null : each.days) },
        ]}
      />
    </Section>
  );
}

function Actions({ playbook: { id, status, approval_id } }: { playbook: Detail }) {
  const [may, navigate] = [useMay(), useNavigate()];
  const about = (reason: string) => ({ params: { path: { id } }, body: { reason } });
  if (!may("configure")) return null;
  return (
    <>
      {status === "proposed" && (
        <Button variant="primary" onClick={() => void navigate(`/approvals?id=${approval_id}`)}>
          Approve or reject
        </Button>
      )}
      {status === "suspended" && (
        <ReasonDialog
          trigger={<Button variant="primary">Resume</Button>}
          title="Resume this playbook"
          description="Do this if the change was a one-off. If it lasts, Settle proposes a playbook for the new habit."
          submit="Resume"
          done={whatBecame}
          onSubmit={(reason) => reply(client.POST("/v1/playbooks/{id}/resume", about(reason)))}
        />
      )}
      {(status === "active" || status === "suspended") && (
        <ReasonDialog
          trigger={<Button>Retire</Button>}
          title="Retire this playbook"
          description="It stops at once, and any reminders that it was holding may go."
          submit="Retire"
          done="Playbook retired"
          onSubmit={(reason) => reply(client.POST("/v1/playbooks/{id}/retire", about(reason)))}
        />
      )}
    </>
  );
}
