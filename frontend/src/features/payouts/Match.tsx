import { useNavigate } from "react-router";
import { api, client, reply, useAct, useList, useMay } from "@/api";
import { sum } from "@/lib/money";
import { useFilters } from "@/lib/url";
import { Button, Card, Checkbox, Day, Disclosure, Empty, Facts, Form, Money, Notice, Page, Quoted, Table } from "@/ui";
import { PayoutTable, type Payout } from "./parts";

export const useDecomposition = (id: string) =>
  api.useSuspenseQuery("get", "/v1/payments/{id}/payouts", { params: { path: { id } } }).data;

function match(id: string, payouts: Payout[], difference: number, others: string[]) {
  const body = { payout_ids: payouts.map((payout) => payout.id), other_payment_ids: others, difference };
  return reply(client.POST("/v1/payments/{id}/payouts", { params: { path: { id } }, body }));
}

/** The sets of payouts that a credit could be, each one click from a match. */
export function Candidates({ credit, onDone }: { credit: string; onDone: () => void }) {
  const { sets, credit: line } = useDecomposition(credit);
  const may = useMay();
  const accept = useAct(
    (set: (typeof sets)[number]) =>
      match(
        credit,
        set.payouts,
        set.difference,
        set.other_credits.map((otherCredit) => otherCredit.id),
      ).then(onDone),
    {
      done: "Matched",
    },
  );
  return sets.map((set, index) => (
    <Card
      flush
      key={index}
      title={sets.length > 1 ? `Candidate ${index + 1}` : "Candidate"}
      description={
        set.difference !== 0 && (
          <>
            The credit differs by <Money amount={set.difference} currency={line.currency} />
          </>
        )
      }
      actions={
        may("cash") && (
          <Button
            busy={accept.isPending}
            hotkey={index < 9 ? String(index + 1) : undefined}
            onClick={() => accept.mutate(set)}
          >
            {set.difference ? "Match, and accept the difference" : "Match these"}
          </Button>
        )
      }
    >
      <PayoutTable payouts={set.payouts} />
    </Card>
  ));
}

export default function Match() {
  const [{ credit }] = useFilters();
  return (
    <Page narrow title="Match a credit to payouts" description="It records a link, and changes no source record.">
      {credit ? (
        <PayoutChoice id={credit} />
      ) : (
        <Empty title="No credit is chosen">Start from its item in the queue.</Empty>
      )}
    </Page>
  );
}

function PayoutChoice({ id }: { id: string }) {
  const { credit, status } = useDecomposition(id);
  const [{ payouts = "", others = "" }, set] = useFilters();
  const [may, navigate] = [useMay(), useNavigate()];
  const lists = [
    useList("/v1/payouts", { status: "expected", sort: "-paid_on", limit: 500 }),
    useList("/v1/payouts", { status: "missing", sort: "-paid_on", limit: 500 }),
  ];
  const open = lists.flatMap((list) => list.items).filter((payout) => payout.currency === credit.currency);
  const unexplained = useList("/v1/payout-exceptions", { status: "open", limit: 500 }).items;
  const credits = unexplained.flatMap(({ credit: other }) =>
    other && other.id !== id && other.currency === credit.currency && credit.amount > 0 ? [other] : [],
  );
  const chosen = open.filter((payout) => payouts.split(",").includes(payout.id));
  const parts = credits.filter((otherCredit) => others.split(",").includes(otherCredit.id));
  const difference =
    credit.amount + sum(parts.map((otherCredit) => otherCredit.amount)) - sum(chosen.map((payout) => payout.amount));
  const money = (amount: number) => <Money amount={amount} currency={credit.currency} />;
  const tick = (name: string, ticked: { id: string }[], row: { id: string }, label: string) => (
    <Checkbox
      label={<span className="sr-only">{label}</span>}
      checked={ticked.includes(row)}
      onChange={({ target }) => {
        const rows = target.checked ? [...ticked, row] : ticked.filter((other) => other !== row);
        set({ [name]: rows.map((tickedRow) => tickedRow.id).join() });
      }}
    />
  );
  if (status === "matched") return <Notice tone="good">This credit is already matched.</Notice>;
  return (
    <>
      <Card>
        <Form
          readOnly={!may("cash") || !chosen.length}
          submit="Match"
          done="Matched"
          onSubmit={() =>
            match(
              id,
              chosen,
              difference,
              parts.map((otherCredit) => otherCredit.id),
            )
          }
          onDone={() => void navigate("/queue?tab=platforms")}
        >
          <Facts
            items={{
              Credit: money(credit.amount),
              Booked: <Day on={credit.booked_on} />,
              Narration: <Quoted text={`${credit.payer_name} ${credit.narration}`.trim()} />,
              "Left to explain": <strong>{money(difference)}</strong>,
            }}
          />
          {chosen.length > 0 && difference !== 0 && <Checkbox required label="Accept this difference" />}
        </Form>
      </Card>
      {credits.length > 0 && (
        <Disclosure title="It came in more than one credit" open={parts.length > 0}>
          <Table
            label="Other credits"
            rows={credits}
            columns={[
              { header: "", cell: (otherCredit) => tick("others", parts, otherCredit, otherCredit.external_id) },
              { header: "Booked", cell: (otherCredit) => <Day on={otherCredit.booked_on} /> },
              {
                header: "Narration",
                grow: true,
                cell: (otherCredit) => `${otherCredit.payer_name} ${otherCredit.narration}`,
              },
              { header: "Amount", numeric: true, cell: (otherCredit) => money(otherCredit.amount) },
            ]}
          />
        </Disclosure>
      )}
      <Card flush title="Open payouts">
        <PayoutTable
          payouts={open}
          lead={[{ header: "", cell: (payout) => tick("payouts", chosen, payout, payout.external_id) }]}
        />
        {lists.some((list) => list.more) && (
          <div className="border-t p-3 text-center">
            <Button onClick={() => lists.forEach((list) => list.more?.())}>Show more</Button>
          </div>
        )}
      </Card>
    </>
  );
}
