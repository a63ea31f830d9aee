import { client, reply, useMay, type Schemas } from "@/api";
import { chosenCustomer, CustomerField } from "@/parts/Picker";
import { Button, Field, FormDialog, ReasonDialog, Textarea, useListPosition, type Read } from "@/ui";

export function Actions({ message }: { message: Schemas["MessageView"] }) {
  const [may, { next }] = [useMay(), useListPosition()];
  const params = { path: { id: message.id } };
  const doubted =
    message.status === "blocked" || (message.status === "waiting" && !(message.authenticated && message.customer_id));
  const vouch = (field: Read) =>
    reply(
      client.POST("/v1/messages/{id}/vouch", {
        params,
        body: { customer_id: chosenCustomer(field), reason: field("reason") },
      }),
    );
  return (
    <>
      {may("work") && message.status === "waiting" && (
        <ReasonDialog
          trigger={
            <Button variant="primary" hotkey="e">
              Mark as dealt with
            </Button>
          }
          title="Mark as dealt with"
          description="Reminders to this customer may then resume."
          submit="Done"
          done="Marked as dealt with"
          onDone={next}
          onSubmit={(reason) => reply(client.POST("/v1/messages/{id}/resolve", { params, body: { reason } }))}
        />
      )}
      {may("configure") && doubted && message.words && (
        <FormDialog
          trigger={<Button>Vouch for the sender</Button>}
          title="Say whose mail this is"
          description="Check by phone, on a number that you already had. Its words are still screened."
          submit="Vouch"
          done="It will be read in the next run"
          onSubmit={vouch}
        >
          <CustomerField />
          <Field label="How you checked">
            <Textarea name="reason" required maxLength={2000} />
          </Field>
        </FormDialog>
      )}
      {may("administer") && message.words && (
        <ReasonDialog
          trigger={
            <Button variant="ghost" className="ml-auto">
              Erase
            </Button>
          }
          title="Erase this mail for good"
          description="Its text, its sender and any model's copy go. The reason stays, so do not name the person in it."
          submit="Erase"
          danger
          done="Erased"
          onSubmit={(reason) => reply(client.POST("/v1/erasures", { body: { message_ids: [message.id], reason } }))}
        />
      )}
    </>
  );
}
