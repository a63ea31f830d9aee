import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { Quoted } from "@/ui";

interface LetterProps {
  subject: string;
  /** Such as "To ap@example.com". */
  party: string;
  text: string;
  quotes?: (string | null | undefined)[];
  attachments?: ReactNode[];
}

/** A mail, in or out, as inert text. */
export function Letter({ subject, party, text, quotes, attachments = [] }: LetterProps) {
  return (
    <article className="overflow-hidden rounded-lg border">
      <div className="border-b bg-canvas px-4 py-2.5">
        <Quoted text={subject || "No subject"} className="font-medium" />
        <Quoted text={party} className="text-muted" />
      </div>
      <Quoted text={text.trim()} quotes={quotes} className="p-4 leading-relaxed" />
      {attachments.length > 0 && (
        <ul className="flex flex-wrap gap-2 px-4 pb-4">
          {attachments.map((attachment, index) => (
            <li key={index} className="flex items-center gap-1.5 rounded-md border px-2 py-1">
              <Paperclip className="text-muted" /> {attachment}
            </li>
          ))}
        </ul>
      )}
    </article>
  );
}
