import { Upload } from "lucide-react";
import { useMay } from "@/api";
import { LinkButton } from "@/ui";

export function ImportButton() {
  return (
    useMay()("load") && (
      <LinkButton to="/import" icon={Upload}>
        Import files
      </LinkButton>
    )
  );
}
