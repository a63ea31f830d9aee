import { History, Undo2 } from "lucide-react";
import { useRef, useState } from "react";
import { useAct, useList, useMay, useOrg, type QueryOf, type Schemas } from "@/api";
import { dated, daysBetween, formatShortDay } from "@/lib/dates";
import type { Slots } from "@/lib/feature";
import { workKindLabel, workKinds } from "@/lib/registry";
import { useFilters } from "@/lib/url";
import { plural } from "@/lib/words";
import { useOwnView } from "@/parts/queue";
import { TwoLines } from "@/parts/TwoLines";
import { DoneContext, type Done } from "@/parts/undo";
import {
  Badge,
  Boundary,
  Button,
  LinkButton,
  ListPage,
  loaded,
  Loading,
  Money,
  PaneEnd,
  Slot,
  toast,
  useChecked,
  useListPosition,
  type Column,
} from "@/ui";
import { Filters } from "./Filters";
import { ItemPane } from "./ItemPane";
import { Marks } from "./Marks";
import { NothingWaiting } from "./NothingWaiting";
import { Kind } from "./WorkItemPane";

type Item = Schemas["QueueItem"];
/** `id` is what the URL calls it, which for cash may be its receipt. */
type Row = Item & { item: Item };

const isCash = ({ kind }: Item) => kind === "cash" || kind === "return";

function Summary({ item }: { item: Item }) {
  const who = item.customer_name ?? item.payer;
  const title = isCash(item) && who ? who : dated(item.title);
  const about = who && !title.startsWith(who) && item.kind !== "mail" ? who : dated(item.detail);
  const under = (
    <>
      <span className={item.kind === "security" ? "font-medium text-bad" : undefined}>{workKindLabel(item.kind)}</span>
      {[item.assignee_name && `with ${item.assignee_name}`, about].map((part) => part && ` · ${part}`)}
    </>
  );
  return <TwoLines under={under}>{title}</TwoLines>;
}

function Age({ item }: { item: Item }) {
  const days = daysBetween(item.opened_on, useOrg().business_date);
  if (item.snoozed_until) return `Back ${formatShortDay(item.snoozed_until)}`;
  return days > 0 ? plural(days, "day") : "Today";
}

const COLUMNS: Column<Row>[] = [
  { header: "Item", grow: true, cell: ({ item }) => <Summary item={item} /> },
  {
    header: "Amount",
    numeric: true,
    cell: ({ item }) => (
      <TwoLines under={<Age item={item} />}>
        {item.amount !== null && <Money amount={item.amount} currency={item.currency} />}
      </TwoLines>
    ),
  },
];

export default function Queue() {
  const [filters] = useFilters<QueryOf<"/v1/queue"> & { id?: string }>({ view: useOwnView() });
  const { id, q, view = "everyone", tab, kind, customer_id } = filters;
  const found = useList("/v1/queue", { q, view, tab, kind, customer_id });
  const rows = found.items.map((item): Row => {
    const named = isCash(item) && (item.subject_id ?? item.payment_id) === id;
    return { ...item, item, id: named ? id! : item.id };
  });
  const { checked, column, clear } = useChecked(rows, (row) => row.title);
  const works = useMay()("work");
  const [finished, setFinished] = useState<Slots["queueDone"]>();
  const { undoButton, onDone, onFinished } = useUndo();
  return (
    <div className="flex h-full flex-col">
      {finished && <Slot key={finished.id} name="queueDone" props={finished} />}
      <div className="min-h-0 flex-1">
        <ListPage
          queue
          spanning
          title="Queue"
          actions={
            <>
              {undoButton}
              <LinkButton variant="ghost" icon={History} to="/queue/finished">
                Finished
              </LinkButton>
            </>
          }
          list={{ ...found, items: rows }}
          columns={works ? [column, ...COLUMNS] : COLUMNS}
          filters={
            works && checked.length ? (
              <Selected items={checked.map((row) => row.item)} onDone={clear} />
            ) : (
              <Filters view={view} />
            )
          }
          empty={<NothingWaiting view={view} tab={tab} />}
          onFinished={(row) => {
            setFinished(row && { id: row.item.id, kind: row.kind });
            onFinished();
          }}
          detail={(id, row) =>
            found.loading ? (
              <Loading />
            ) : (
              <DoneContext value={onDone}>
                <Open id={id} item={row?.item} />
              </DoneContext>
            )
          }
        />
      </div>
    </div>
  );
}

function Open({ id, item }: { id: string; item?: Item }) {
  const { skip } = useListPosition();
  return (
    <div className="flex h-full flex-col">
      {item && (
        <div className="flex min-h-10 items-center border-b bg-canvas py-1 pr-2 pl-4 md:gap-2 md:pr-3 md:pl-6">
          <span className="flex min-w-0 flex-1 items-center gap-2 overflow-hidden text-muted">
            <Kind kind={item.kind} />
            {item.assignee_name && <Badge tone="info">With {item.assignee_name}</Badge>}
          </span>
          <Marks hotkeys items={[item]} onLeaves={skip} />
        </div>
      )}
      <div className="min-h-0 flex-1">
        <PaneEnd value={item && <Slot name="queueItem" props={{ id: item.id, kind: item.kind }} />}>
          <Boundary>
            <ItemPane id={item?.id ?? id} />
          </Boundary>
        </PaneEnd>
      </div>
    </div>
  );
}

function Selected({ items, onDone }: { items: Item[]; onDone: () => void }) {
  const kinds = new Set(items.map((item) => item.kind));
  const together = kinds.size === 1 ? workKinds[items[0]!.kind]?.bulk : undefined;
  const Together = together && loaded(together);
  const { close } = useListPosition();
  return (
    <>
      <span className="mr-2 font-medium">{items.length} selected</span>
      <Boundary fallback={null}>{Together && <Together items={items} />}</Boundary>
      <Marks items={items} onLeaves={close} onDone={onDone} />
      <Button variant="ghost" onClick={onDone}>
        Select none
      </Button>
    </>
  );
}

/** Undo takes back the last thing done, and is not offered once something has been done that it cannot take back. */
function useUndo() {
  const [, set] = useFilters();
  const [last, setLast] = useState<Done>();
  const reported = useRef(false);
  const undo = useAct(
    async (done: Done) => {
      await done.undo("Undone in the queue.");
      setLast((latest) => (latest === done ? undefined : latest));
      return done;
    },
    { done: ({ doing }) => `Undid ${doing}` },
  );
  const takeBack = (done: Done) => undo.mutate(done, { onSuccess: ({ id }) => set({ id }) });
  return {
    undoButton: last && (
      <Button icon={Undo2} hotkey="z" busy={undo.isPending} onClick={() => takeBack(last)}>
        Undo {last.doing}
      </Button>
    ),
    onDone(done?: Done) {
      reported.current = true;
      setLast(done);
      if (done) toast(done.said, { action: { label: "Undo", run: () => takeBack(done) } });
    },
    onFinished() {
      if (!reported.current) setLast(undefined);
      reported.current = false;
    },
  };
}
