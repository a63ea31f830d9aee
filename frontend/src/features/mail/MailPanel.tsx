import { client, reply, useAct, useMay, type Schemas } from "@/api";
import { formatDay } from "@/lib/dates";
import { whatBecame } from "@/parts/decisions";
import { IncomingLetter, useMessage } from "@/parts/IncomingLetter";
import { Button, useListPosition } from "@/ui";
import { Actions } from "./Actions";

type Offer = Schemas["PromiseIn"];

/** The mail behind an inbox item, with what can be done about it. */
export default function MailPanel({ item }: { item: Schemas["WorkItemView"] }) {
  const id = [item.subject_id, ...item.evidence.map((each) => each.record_id)].find((each) => each?.startsWith("msg_"));
  return id && <Mail id={id} promise={item.data.promise as Offer | undefined} />;
}

function Mail({ id, promise }: { id: string; promise?: Offer }) {
  return (
    <>
      <IncomingLetter id={id} />
      <div className="flex flex-wrap gap-2">
        {promise && <TakePromise id={id} promise={promise} />}
        <Actions message={useMessage(id)} />
      </div>
    </>
  );
}

/** Where all that the mail asks is whether to take one more promise. Playbooks are learned from these. */
function TakePromise({ id, promise }: { id: string; promise: Offer }) {
  const [may, { next }] = [useMay(), useListPosition()];
  const take = useAct(
    async () => {
      const decision = await reply(client.POST("/v1/promises", { body: promise }));
      await client.POST("/v1/messages/{id}/resolve", {
        params: { path: { id } },
        body: { reason: "Took the promise." },
      });
      next();
      return decision;
    },
    { done: whatBecame },
  );
  if (!may("propose")) return null;
  return (
    <Button busy={take.isPending} onClick={() => take.mutate()}>
      Take the promise for {formatDay(promise.promised_on)}
    </Button>
  );
}
