import type { Schemas } from "@/api";
import { Status } from "@/ui";

export function PlaybookStatus({
  playbook: { status = "proposed" },
}: {
  playbook: Pick<Schemas["PlaybookView"], "status">;
}) {
  return <Status value={status} tone={status === "suspended" ? "bad" : undefined} />;
}
