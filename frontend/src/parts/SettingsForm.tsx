import { useState } from "react";
import { useList, useMay } from "@/api";
import { dated } from "@/lib/dates";
import { Form, Notice, RecordLink, type FormProps } from "@/ui";
import { savedOrWaiting } from "./settings";

/** When its change waits for a second person, it goes back to the values that are in force. */
export function SettingsForm(props: FormProps<{ approval_id?: string | null }>) {
  const [waitsFor, setWaitsFor] = useState<string>();
  return (
    <Form
      key={waitsFor}
      readOnly={!useMay()("configure")}
      done={savedOrWaiting}
      {...props}
      onDone={(result) => {
        if (result.approval_id) setWaitsFor(result.approval_id);
        props.onDone?.(result);
      }}
    />
  );
}

export function WaitingChanges({ action = "change_settings" }: { action?: string }) {
  return useList("/v1/approvals", { action, status: "pending" }).items.map(({ id, summary }) => (
    <Notice key={id} tone="warn" title="Not in force until a second person approves">
      <RecordLink id={id}>{dated(summary)}</RecordLink>
    </Notice>
  ));
}
