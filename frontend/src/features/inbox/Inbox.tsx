import { Inbox as InboxIcon } from "lucide-react";
import { api, client, reply, useList, useMay, type QueryOf, type Schemas } from "@/api";
import { dated } from "@/lib/dates";
import { linkTo, workKindLabel, workKinds } from "@/lib/registry";
import { useFilters } from "@/lib/url";
import { EvidenceList } from "@/parts/EvidenceList";
import { TwoLines } from "@/parts/TwoLines";
import { useWaitingByLabel } from "@/parts/waiting";
import {
  Badge,
  Boundary,
  Button,
  Day,
  Empty,
  Facts,
  LinkButton,
  ListPage,
  loaded,
  Money,
  Pane,
  Quoted,
  ReasonDialog,
  RecordLink,
  SearchFilter,
  Section,
  SelectFilter,
  Status,
  TabFilter,
  useListPosition,
  type Column,
} from "@/ui";

const Kind = ({ kind }: { kind: string }) => (
  <Badge tone={kind === "security" ? "bad" : "neutral"}>{workKindLabel(kind)}</Badge>
);

const COLUMNS: Column<Schemas["WorkItemView"]>[] = [
  {
    header: "Item",
    grow: true,
    cell: (item) => <TwoLines under={item.customer_name ?? item.detail}>{dated(item.title)}</TwoLines>,
  },
  { header: "Kind", cell: (item) => <Kind kind={item.kind} /> },
  { header: "Since", minor: true, cell: (item) => <Day on={item.opened_on} /> },
  {
    header: "Amount",
    minor: true,
    numeric: true,
    cell: (item) => <Money amount={item.amount} currency={item.currency} />,
  },
];

export default function Inbox() {
  const [{ q, status, kind, customer_id }] = useFilters<QueryOf<"/v1/work-items">>({ status: "open" });
  const present = useWaitingByLabel()
    .map((each) => each.kind)
    .filter((each) => each !== "approval");
  const kinds = Object.fromEntries(
    [...present, ...(kind ? [kind] : [])].map((each) => [
      each,
      [...new Set(each.split(",").map(workKindLabel))].join(", "),
    ]),
  );
  return (
    <ListPage
      queue
      title="Inbox"
      list={useList("/v1/work-items", { q, status, kind, customer_id, sort: "-id" })}
      columns={COLUMNS}
      filters={
        <>
          <TabFilter name="status" label="Status" options={["open", "closed", "dismissed"]} />
          <SelectFilter name="kind" label="Every kind" options={kinds} />
          <SearchFilter />
        </>
      }
      empty={
        <Empty icon={InboxIcon} title={status === "open" ? "Nothing needs you" : "None yet"}>
          Whatever Settle cannot prove or may not decide comes here, and leaves by itself once its cause is gone.
        </Empty>
      }
      detail={(id) => <ItemPane id={id} />}
    />
  );
}

const DISMISSAL = {
  label: "Dismiss",
  description: "It changes nothing in the books, and is not raised again for the same cause.",
};

function ItemPane({ id }: { id: string }) {
  const params = { path: { id } };
  const item = api.useSuspenseQuery("get", "/v1/work-items/{id}", { params }).data;
  const [may, { next }] = [useMay(), useListPosition()];
  const open = item.status === "open";
  const { to, panel, dismissal = DISMISSAL } = workKinds[item.kind] ?? {};
  const screen = to?.(item) ?? (item.subject_id && linkTo(item.subject_id));
  const Panel = panel && loaded(panel);
  return (
    <Pane
      title={dated(item.title)}
      subtitle={
        <>
          <Kind kind={item.kind} /> {!open && <Status value={item.status} />} <Day on={item.opened_on} />
        </>
      }
      actions={
        <>
          {screen && (
            <LinkButton variant={open && !Panel ? "primary" : "secondary"} to={screen} hotkey="enter">
              {open && may("work") && !Panel ? "Deal with it" : "Open"}
            </LinkButton>
          )}
          {open && may("work") && (
            <ReasonDialog
              trigger={<Button hotkey="d">{dismissal.label}</Button>}
              title={dismissal.label}
              description={dismissal.description}
              submit={dismissal.label}
              done="Taken off the inbox"
              onSubmit={(reason) => reply(client.POST("/v1/work-items/{id}/dismiss", { params, body: { reason } }))}
              onDone={next}
            />
          )}
        </>
      }
    >
      {item.detail && <Quoted text={dated(item.detail)} className="text-[14px] leading-relaxed" />}
      <Facts
        items={{
          Customer: item.customer_name && <RecordLink id={item.customer_id}>{item.customer_name}</RecordLink>,
          Invoice: item.invoice_number && <RecordLink id={item.invoice_id}>{item.invoice_number}</RecordLink>,
          Amount: item.amount !== null && <Money amount={item.amount} currency={item.currency} />,
          Closed: item.closed_on && <Day on={item.closed_on} />,
          Resolution: item.resolution,
        }}
      />
      {item.evidence.length > 0 && (
        <Section title="Evidence">
          <EvidenceList evidence={item.evidence} />
        </Section>
      )}
      {Panel && open && (
        <Boundary>
          <Panel item={item} />
        </Boundary>
      )}
    </Pane>
  );
}
