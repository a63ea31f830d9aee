import { api } from "@/api";
import { Disclosure, Notice, Quoted } from "@/ui";
import { Letter } from "./Letter";

export const useMessage = (id: string) =>
  api.useSuspenseQuery("get", "/v1/messages/{id}", { params: { path: { id } } }).data;

export function IncomingLetter({ id }: { id: string }) {
  const { words } = useMessage(id);
  if (!words) return <Notice tone="neutral">This mail was erased, on the record.</Notice>;
  return (
    <div className="space-y-2">
      <Letter
        subject={words.subject}
        party={`From ${words.sender}${words.sender_name && ` (${words.sender_name})`}`}
        text={words.text}
        attachments={words.enclosures.map(({ name }, position) => (
          <a download href={`/v1/messages/${id}/enclosures/${position}`} className="link">
            {name}
          </a>
        ))}
      />
      {words.hidden && (
        <Notice tone="warn" title="Text that the sender hid from view">
          <Quoted text={words.hidden} />
        </Notice>
      )}
      {words.quoted && (
        <Disclosure title="Earlier in the thread">
          <Quoted text={words.quoted} className="text-muted" />
        </Disclosure>
      )}
    </div>
  );
}
