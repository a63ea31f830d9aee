import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Dialog, Field, Input } from "@/ui";
import { toast } from "@/ui/toast";

export interface Secret {
  title: string;
  label: string;
  value: string;
  advice: ReactNode;
}

/** Something that the server gives only once. */
export function SecretDialog({ secret, onClose }: { secret?: Secret; onClose: () => void }) {
  if (!secret) return null;
  const copy = () => navigator.clipboard.writeText(secret.value).then(() => toast("Copied."));
  return (
    <Dialog wide open onOpenChange={onClose} title={secret.title} description={secret.advice}>
      <Field label={secret.label}>
        <Input readOnly value={secret.value} className="font-mono text-xs" onFocus={({ target }) => target.select()} />
      </Field>
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>Done</Button>
        {isSecureContext && (
          <Button variant="primary" icon={Copy} onClick={copy}>
            Copy
          </Button>
        )}
      </div>
    </Dialog>
  );
}

export const NewPassword = ({ label = "New password" }) => (
  <Field label={label} hint="At least 12 characters. A few unrelated words work well.">
    <Input name="new_password" type="password" autoComplete="new-password" required minLength={12} maxLength={300} />
  </Field>
);

export const CurrentPassword = ({ label = "Current password" }) => (
  <Field label={label}>
    <Input name="password" type="password" autoComplete="current-password" required maxLength={300} />
  </Field>
);

export const EmailField = ({ autoFocus = true }) => (
  <Field label="Email">
    <Input name="email" type="email" autoComplete="username" required autoFocus={autoFocus} />
  </Field>
);

export const CodeField = ({ autoFocus = true }) => (
  <Field label="Code" hint="The six digits that your authenticator app shows.">
    <Input name="code" inputMode="numeric" autoComplete="one-time-code" required autoFocus={autoFocus} />
  </Field>
);
