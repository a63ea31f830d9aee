import { api, client, reply, useMay } from "@/api";
import { dated } from "@/lib/dates";
import { humanize } from "@/lib/words";
import {
  Button,
  Day,
  LinkButton,
  Money,
  Notice,
  Pane,
  Quoted,
  ReasonDialog,
  RecordLink,
  Section,
  Table,
  useListPosition,
} from "@/ui";
import { Repayable } from "./Disputes";
import { Candidates } from "./Match";

export default function ExceptionPane({ id }: { id: string }) {
  const params = { path: { id } };
  const found = api.useSuspenseQuery("get", "/v1/payout-exceptions/{id}", { params }).data;
  const [may, { next }, open] = [useMay(), useListPosition(), found.status === "open"];
  const byHand = (credit: string) => `/payouts/match?credit=${credit}&payouts=${found.subject_id ?? ""}`;
  const credit = found.payment_id ?? found.credit_ids[0];
  return (
    <Pane
      title={found.title}
      subtitle={<Day on={found.opened_on} />}
      actions={
        open && (
          <>
            {credit && may("cash") && (
              <LinkButton to={byHand(credit)} hotkey="f">
                Match by hand
              </LinkButton>
            )}
            {found.payment_id && may("cash") && (
              <ReasonDialog
                trigger={<Button hotkey="n">Not a payout</Button>}
                title="This credit is not a payout"
                description="Such as a loan or a reward. It leaves unapplied cash, and is booked as other money in."
                submit="Set it aside"
                done="Set aside"
                onDone={next}
                onSubmit={(reason) =>
                  reply(
                    client.POST("/v1/payments/{id}/not-receivable", {
                      params: { path: { id: found.payment_id! } },
                      body: { reason },
                    }),
                  )
                }
              />
            )}
            {may("work") && (
              <ReasonDialog
                trigger={<Button hotkey="d">Dismiss</Button>}
                title="Dismiss this item"
                description="It is not raised again for the same cause."
                submit="Dismiss"
                done="Dismissed"
                onDone={next}
                onSubmit={(reason) => reply(client.POST("/v1/work-items/{id}/dismiss", { params, body: { reason } }))}
              />
            )}
          </>
        )
      }
    >
      {!open && <Notice title={humanize(found.status)}>{found.resolution}</Notice>}
      <p>{dated(found.explanation)}</p>
      {found.retold && (
        <Notice tone="neutral" title="In a model's words">
          <Quoted text={found.retold} />
        </Notice>
      )}
      {open && found.payment_id && <Candidates credit={found.payment_id} onDone={next} />}
      {open && found.payment_id && found.kind === "unidentified_credit" && <Repayable credit={found} onDone={next} />}
      <Section title="Evidence">
        <ul className="space-y-2">
          {found.evidence.map((clue, index) => (
            <li key={index}>
              <RecordLink id={clue.record_id}>{dated(clue.text)}</RecordLink>
              {clue.quote && <Quoted text={clue.quote} className="mt-1 rounded bg-wash px-2 py-1 font-mono text-xs" />}
            </li>
          ))}
        </ul>
      </Section>
      {found.journal.length > 0 && (
        <Section title="Draft journal entry" description="For your own books. Settle does not post it.">
          <Table
            label="Draft journal entry"
            rows={found.journal}
            columns={[
              { header: "Debit", cell: (entry) => humanize(entry.debit) },
              { header: "Credit", cell: (entry) => humanize(entry.credit) },
              { header: "Memo", grow: true, cell: (entry) => <span title={entry.memo}>{entry.memo}</span> },
              {
                header: "Amount",
                numeric: true,
                cell: (entry) => <Money amount={entry.amount} currency={found.currency} />,
              },
            ]}
          />
        </Section>
      )}
    </Pane>
  );
}
