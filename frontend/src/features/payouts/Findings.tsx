import { ReceiptText } from "lucide-react";
import { useState } from "react";
import { Link, useMatch } from "react-router";
import { api, client, reply, useAct, useList, useMay, type QueryOf, type Schemas } from "@/api";
import { useFilters } from "@/lib/url";
import { plural } from "@/lib/words";
import {
  Button,
  ChipFilter,
  Day,
  Empty,
  Facts,
  Field,
  LinkButton,
  ListPage,
  ListTable,
  Money,
  Notice,
  Pane,
  SearchFilter,
  Section,
  Status,
  TabFilter,
  Textarea,
  useListPosition,
  type Column,
} from "@/ui";
import { Unsent } from "./Disputes";
import { FollowUp } from "./FollowUp";
import { FINDINGS } from "./kinds";
import { FindingTotals } from "./parts";

type Finding = Schemas["FindingView"];
type Line = Schemas["SettlementLineView"];

const COLUMNS: Column<Finding>[] = [
  { header: "Order", cell: (finding) => <span className="font-medium">{finding.order_id || "Lump sum"}</span> },
  { header: "Platform", minor: true, cell: (finding) => finding.provider },
  { header: "Finding", grow: true, cell: (finding) => FINDINGS[finding.kind] },
  { header: "Statement", minor: true, cell: (finding) => finding.statement },
  { header: "Status", roomy: true, cell: (finding) => <Status value={finding.status} /> },
  {
    header: "Owed to us",
    numeric: true,
    cell: (finding) => <Money amount={finding.amount} currency={finding.currency} />,
  },
];

const figure = (header: string, of: (line: Line) => number): Column<Line> => ({
  header,
  numeric: true,
  cell: (line) => <Money amount={of(line)} currency={line.currency} />,
});
const LINES: Column<Line>[] = [
  { header: "Statement", cell: (line) => line.statement },
  figure("Gross", (line) => line.gross),
  figure("Fees", (line) => line.commission + line.other_fees + (line.vat ?? 0)),
  figure("Other", (line) => line.passed_on - line.promotions + line.adjustment + line.unknown_amount),
  figure("Net", (line) => line.net),
];

export default function Findings() {
  const [{ q, status, provider, statement }] = useFilters<QueryOf<"/v1/findings">>();
  const unchecked = useList("/v1/work-items", { kind: "fee_no_contract", status: "open" }).items;
  const waiting = useList("/v1/approvals", { status: "pending" }).items.filter(
    (approval) => approval.action === "fee_dispute",
  );
  const questions = useList("/v1/findings", { status: "asked", limit: 1 }).items;
  const partlyChecked = useList("/v1/fee-statements", { provider, sort: "-id" }).items.find(
    (audited) => audited.fees_without_terms > 0 && (!statement || audited.statement === statement),
  );
  return (
    <ListPage
      title="Fee audit"
      actions={
        <>
          <LinkButton to="/settings/fee-contracts">Contracts</LinkButton>
          <LinkButton to="/fees/statements">Statements</LinkButton>
          <LinkButton to="/fees/disputes">Disputes</LinkButton>
        </>
      }
      list={useList("/v1/findings", { q, status, provider, statement, sort: "-id" })}
      columns={COLUMNS}
      summary={
        <>
          {unchecked[0] && (
            <Notice tone="warn" action={<LinkButton to="/settings/fee-contracts">Add a contract</LinkButton>}>
              {unchecked[0].title}, so its fees are not checked.
            </Notice>
          )}
          {partlyChecked && (
            <Notice action={<LinkButton to="/fees/statements">See statements</LinkButton>}>
              <Money amount={partlyChecked.fees_without_terms} currency={partlyChecked.currency} /> on{" "}
              {partlyChecked.provider} statement {partlyChecked.statement} is not checked. Add that fee to the contract,
              or load the statement again and say what its column means.
            </Notice>
          )}
          {waiting[0] && (
            <Notice action={<LinkButton to={`/queue?id=${waiting[0].id}`}>Review</LinkButton>}>
              {plural(waiting.length, "dispute")} to approve.
              {questions.length > 0 && " Answer the questions first, and they go in the same mail."}
            </Notice>
          )}
          <FindingTotals />
        </>
      }
      filters={
        <>
          <TabFilter
            name="status"
            label="Status"
            options={{ "": "All", asked: "Questions", filed: "Filed", recovered: "Recovered", shown: "Undercharges" }}
          />
          <SearchFilter placeholder="Order number" />
          <ChipFilter names={["provider", "statement"]}>One statement</ChipFilter>
        </>
      }
      empty={
        <Empty
          icon={ReceiptText}
          title="No findings here"
          action={<LinkButton to="/import">Import a statement</LinkButton>}
        >
          Add a platform&apos;s contract and import its statements. What it took beyond the contract appears here.
        </Empty>
      }
      detail={(id) => <FindingPane id={id} />}
    />
  );
}

export function FindingPane({ id }: { id: string }) {
  const finding = api.useSuspenseQuery("get", "/v1/findings/{id}", { params: { path: { id } } }).data;
  const lines = useList("/v1/settlement-lines", { provider: finding.provider, order_id: finding.order_id });
  const owed = finding.amount - finding.recovered_amount;
  const money = (amount: number) => <Money amount={amount} currency={finding.currency} />;
  return (
    <Pane
      title={`${finding.provider} ${finding.order_id ? `order ${finding.order_id}` : "lump sum"}`}
      subtitle={
        <>
          <Status value={finding.status} /> {FINDINGS[finding.kind]}
        </>
      }
      actions={
        finding.status === "filed" && (
          <FollowUp key={id + owed} of="findings" id={id} owed={owed} currency={finding.currency} />
        )
      }
    >
      <p>{finding.explanation}</p>
      {finding.doubt && <Notice tone="warn">{finding.doubt}</Notice>}
      {["asked", "dismissed"].includes(finding.status) && <Question finding={finding} />}
      {["open", "confirmed"].includes(finding.status) && (
        <Notice action={<LinkButton to="/queue?view=everyone&tab=approvals">Approvals</LinkButton>}>
          It goes in this statement&apos;s dispute, which waits for an approval, an address or your other answers.
        </Notice>
      )}
      {finding.mail_id && <Unsent id={finding.mail_id} />}
      <Facts
        items={{
          "Owed to us": money(finding.amount),
          Recovered: finding.recovered_amount > 0 && money(finding.recovered_amount),
          Confidence: !finding.doubt && `${Math.round(finding.confidence * 100)}%, fixed for this kind of evidence`,
          Ordered: <Day on={finding.ordered_on} />,
          Filed: finding.filed_on && (
            <Link className="link" to={`/fees/disputes?id=${finding.mail_id}`}>
              <Day on={finding.filed_on} />
            </Link>
          ),
          Note: finding.note,
        }}
      />
      {finding.order_id && lines.items.length > 0 && (
        <Section title="As the statements print it" description="Other is tax and tips, promotions and adjustments.">
          <ListTable label="Statement lines" list={lines} columns={LINES} empty={null} />
        </Section>
      )}
    </Pane>
  );
}

function Question({ finding }: { finding: Finding }) {
  const [note, setNote] = useState("");
  const [{ next }, inQueue] = [useListPosition(), useMatch("/queue")];
  const may = useMay();
  const params = { path: { id: finding.id } };
  const answer = useAct(
    async (dispute: boolean) => {
      const answered = await reply(client.POST("/v1/findings/{id}/answer", { params, body: { dispute, note } }));
      if (inQueue) next();
      return answered;
    },
    { done: ({ status }) => (status === "dismissed" ? "Not disputed" : "It will be disputed") },
  );
  if (finding.status === "dismissed")
    return (
      may("approve") && (
        <Button disabled={answer.isPending} onClick={() => answer.mutate(true)}>
          Dispute it after all
        </Button>
      )
    );
  if (!may("approve")) return <Notice tone="warn">An owner or controller must say whether to dispute this.</Notice>;
  return (
    <Section
      className="rounded-xl border p-4"
      title="Should we dispute it?"
      description="It may be a coupon or a refund of your own. Nothing is filed unless you say so."
    >
      <Field label="Note">
        <Textarea rows={2} maxLength={2000} value={note} onChange={(event) => setNote(event.target.value)} />
      </Field>
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" hotkey="y" disabled={answer.isPending} onClick={() => answer.mutate(true)}>
          Yes, dispute it
        </Button>
        <Button hotkey="n" disabled={answer.isPending} onClick={() => answer.mutate(false)}>
          No, it is right
        </Button>
      </div>
    </Section>
  );
}
