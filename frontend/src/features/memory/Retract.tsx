import { useMay } from "@/api";
import { Button, ReasonDialog } from "@/ui";

interface Props {
  what: string;
  label?: string;
  onSubmit: (reason: string) => Promise<unknown>;
}

export function Retract({ what, label = "Retract", onSubmit }: Props) {
  const may = useMay();
  if (!may("cash")) return null;
  return (
    <ReasonDialog
      trigger={<Button variant="ghost">{label}</Button>}
      title="Stop believing this"
      description={what}
      submit="Retract"
      done="Retracted"
      onSubmit={onSubmit}
    />
  );
}
