import { Link, useParams } from "react-router";
import { api, client, reply, useAct, useMay, useOrg } from "@/api";
import { dated } from "@/lib/dates";
import { formatMoney } from "@/lib/money";
import { plural } from "@/lib/words";
import { PAYMENT_STATUSES } from "@/parts/paymentLabels";
import { total, useCounts } from "@/parts/queue";
import { Button, Card, LinkButton, Loading, Money, Notice, Page, ReasonDialog, Stat, Stats } from "@/ui";
import { Ask } from "./Ask";
import { countsInWords } from "./FileCard";
import { whatWasLoaded } from "./outcome";
import { KINDS } from "./upload";

const PAYOUTS = { to: "/payouts", label: "See payouts" };
const SCREENS: Record<string, { to: string; label: string }> = {
  invoices: { to: "/aging", label: "See the aging" },
  customers: { to: "/customers", label: "See customers" },
  payouts: PAYOUTS,
  ledger: PAYOUTS,
  fees: { to: "/fees", label: "See findings" },
};

export default function Results() {
  const ids = useParams().ids!.split(",");
  const waiting = total(useCounts("everyone").filter(({ kind }) => kind === "cash"));
  return (
    <Page
      title="Import results"
      actions={
        <>
          <LinkButton to="/">Command center</LinkButton>
          {waiting > 0 && (
            <LinkButton variant="primary" to="/queue?view=everyone&tab=cash">
              Review {plural(waiting, "payment")}
            </LinkButton>
          )}
        </>
      }
    >
      {ids.toReversed().map((id) => (
        <Result key={id} id={id} />
      ))}
    </Page>
  );
}

function Result({ id }: { id: string }) {
  const params = { path: { id } };
  const may = useMay()("load");
  const answer = useAct((value: string) => reply(client.POST("/v1/imports/{id}/answer", { params, body: { value } })));
  const file = api.useSuspenseQuery(
    "get",
    "/v1/imports/{id}",
    { params },
    { refetchInterval: ({ state }) => ["queued", "running"].includes(state.data?.status ?? "") && 500 },
  ).data;
  const working = ["queued", "running"].includes(file.status);
  const screen = SCREENS[file.kind ?? ""];
  const reverse = may && file.state === "loaded" && (
    <ReasonDialog
      trigger={<Button variant="ghost">Reverse</Button>}
      title={`Reverse ${file.name}`}
      description="All that it loaded is taken back, so that open months end as if it had never been loaded. Locked periods do not move."
      submit="Reverse import"
      danger
      onSubmit={(reason) => reply(client.POST("/v1/imports/{id}/reverse", { params, body: { reason } }))}
    />
  );
  return (
    <Card
      title={file.name}
      description={[KINDS[file.kind ?? ""], countsInWords(file.counts)].filter(Boolean).join(" · ")}
      actions={
        <>
          {reverse}
          {file.state === "loaded" && screen && <LinkButton to={screen.to}>{screen.label}</LinkButton>}
        </>
      }
    >
      {working && <Loading rows={2} />}
      {!working && file.question && may && <Ask question={file.question} onAnswer={answer.mutate} />}
      {!working && file.error && !(file.question && may) && (
        <Notice
          tone="bad"
          title={file.state === "reversing" ? "The reversal did not finish" : "Nothing of this file was loaded"}
        >
          {file.error}
        </Notice>
      )}
      {file.state === "reversed" && (
        <Notice tone="neutral" title="This import was reversed.">
          {file.notes.map((note) => (
            <p key={note}>{dated(note)}</p>
          ))}
        </Notice>
      )}
      {file.state === "loaded" && file.kind === "bank" && <Outcome id={id} />}
      {file.state === "loaded" && (
        <Notice tone="good" title={whatWasLoaded(file.rows, file.counts)}>
          {file.notes.map((note) => (
            <p key={note}>{dated(note)}</p>
          ))}
        </Notice>
      )}
    </Card>
  );
}

function Outcome({ id }: { id: string }) {
  const { is_sandbox, paused, mode } = useOrg();
  const lines = api.useSuspenseQuery("get", "/v1/imports/{id}/outcome", { params: { path: { id } } }).data.items;
  const idle = paused
    ? "The agent is paused."
    : mode === "shadow"
      ? "In shadow mode Settle only records what it would do."
      : is_sandbox && "Lines dated after the sandbox's clock wait until you step it.";
  if (!lines.length) return null;
  return (
    <>
      <Stats>
        {lines.map(({ status, count, amount, unapplied_amount, currency }) => {
          const partly = unapplied_amount > 0 && unapplied_amount < amount;
          const isPayout = status === "payout"; // it is matched to a processor's payouts, never applied
          return (
            <Stat
              key={status + currency}
              label={partly && !isPayout ? "Partly applied" : PAYMENT_STATUSES[status]!}
              hint={
                <Link className="link" to={`/payments?import_id=${id}&status=${status}`}>
                  {plural(count, "line")}
                  {isPayout &&
                    unapplied_amount > 0 &&
                    `, with ${formatMoney(unapplied_amount, currency)} not matched yet`}
                  {!isPayout && partly && `, with ${formatMoney(unapplied_amount, currency)} left to apply`}
                </Link>
              }
            >
              <Money amount={amount} currency={currency} />
            </Stat>
          );
        })}
      </Stats>
      {idle && lines.some(({ status }) => status === "new") && <Notice>{idle}</Notice>}
    </>
  );
}
