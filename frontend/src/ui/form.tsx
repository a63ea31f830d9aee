import type { ReactNode } from "react";
import { useAct, type Done } from "@/api/hooks";
import { Button } from "./button";
import { Notice } from "./states";

/** `field("email")` is the text of the control with that name. */
export type Read = (name: string) => string;

export interface FormProps<Result> {
  onSubmit: (field: Read, all: FormData) => Promise<Result>;
  submit: string;
  done?: Done<Result>;
  onDone?: (result: Result) => void;
  danger?: boolean;
  /** Shows the values with no way to change them. */
  readOnly?: boolean;
  /** More buttons, beside the one that submits. */
  buttons?: ReactNode;
  children?: ReactNode;
}

/** Sends, shows the server's refusal in place, and refreshes the screen. */
export function Form<Result>(props: FormProps<Result>) {
  const { onSubmit, submit, done, onDone, danger, readOnly, buttons, children } = props;
  const send = useAct(
    async (all: FormData) => {
      const result = await onSubmit((name) => String(all.get(name) ?? ""), all);
      onDone?.(result);
      return result;
    },
    { done, inline: true },
  );
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!readOnly) send.mutate(new FormData(event.currentTarget));
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
      }}
    >
      <fieldset disabled={readOnly} className="min-w-0 space-y-4 empty:hidden">
        {children}
      </fieldset>
      {send.error && <Notice tone="bad">{send.error.message}</Notice>}
      {!readOnly && (
        <div className="flex flex-wrap items-center justify-end gap-2">
          {buttons}
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={send.isPending}>
            {submit}
          </Button>
        </div>
      )}
    </form>
  );
}
