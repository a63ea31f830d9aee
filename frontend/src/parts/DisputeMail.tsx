import { api, client, reply, useAct, useMay, type Schemas } from "@/api";
import { Button, Day, LinkButton, Notice, Section } from "@/ui";
import { MessageLetter } from "./IncomingLetter";

/** The claim, and every answer since, with their files. */
export function DisputeMail({ id }: { id: string }) {
  const { items } = api.useSuspenseQuery("get", "/v1/disputes/{id}/messages", { params: { path: { id } } }).data;
  if (!items.length) return null;
  return (
    <Section title="What the customer wrote">
      {items.map((message) => (
        <div key={message.id} className="space-y-2">
          <p className="text-muted">
            <Day on={message.dated_on} />
          </p>
          <MessageLetter message={message} />
          {["waiting", "blocked"].includes(message.status) && <Unread message={message} />}
        </div>
      ))}
    </Section>
  );
}

function Unread({ message: { id, status } }: { message: Schemas["MessageView"] }) {
  const body = { reason: "Read on the dispute." };
  const finish = useAct(() => reply(client.POST("/v1/messages/{id}/resolve", { params: { path: { id } }, body })), {
    done: "Marked as dealt with",
  });
  const action = (
    <span className="flex flex-wrap gap-2">
      <LinkButton to={`/mail?id=${id}`}>Open</LinkButton>
      {useMay()("work") && status === "waiting" && (
        <Button busy={finish.isPending} onClick={() => finish.mutate()}>
          Mark as dealt with
        </Button>
      )}
    </span>
  );
  return (
    <Notice tone="warn" action={action}>
      {status === "blocked" ? "This mail was blocked." : "This mail waits for a person, and so does the dispute."}
    </Notice>
  );
}
