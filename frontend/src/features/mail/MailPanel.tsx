import type { Schemas } from "@/api";
import { IncomingLetter, useMessage } from "@/parts/IncomingLetter";
import { Actions } from "./Actions";

/** The mail behind an inbox item, with what can be done about it. */
export default function MailPanel({ item }: { item: Schemas["WorkItemView"] }) {
  const id = [item.subject_id, ...item.evidence.map((each) => each.record_id)].find((each) => each?.startsWith("msg_"));
  return id && <Mail id={id} />;
}

function Mail({ id }: { id: string }) {
  return (
    <>
      <IncomingLetter id={id} />
      <div className="flex flex-wrap gap-2">
        <Actions message={useMessage(id)} />
      </div>
    </>
  );
}
