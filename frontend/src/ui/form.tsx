import clsx from "clsx";
import { Switch as RadixSwitch } from "radix-ui";
import { createContext, use, useEffect, useId, useRef, useState, type ComponentProps, type ReactNode } from "react";
import { useAct } from "@/api/hooks";
import { formatAmount, parseAmount } from "@/lib/money";
import { humanize } from "@/lib/words";
import { Button } from "./button";
import { Notice } from "./states";

const Labelled = createContext<{ id?: string; "aria-describedby"?: string; className?: string }>({});

/** Labels the one control inside it. */
export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <div className="min-w-0 space-y-1">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      <Labelled value={{ id, "aria-describedby": hint ? `${id}-hint` : undefined, className: "block w-full" }}>
        {children}
      </Labelled>
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

function useControl(...classes: (string | undefined)[]) {
  const field = use(Labelled);
  return { ...field, className: clsx("control", field.className, classes) };
}

export const Input = ({ className, ...rest }: ComponentProps<"input">) => (
  <input {...useControl(className)} {...rest} />
);

export const Textarea = ({ className, ...rest }: ComponentProps<"textarea">) => (
  <textarea rows={3} {...useControl("py-1.5", className)} {...rest} />
);

/** Values, to be shown in words, or labels by value. */
export type Options = readonly string[] | Record<string, string>;

export const labelled = (options: Options): [string, string][] =>
  Array.isArray(options) ? options.map((value) => [value, humanize(value)]) : Object.entries(options);

export function Select({ options, className, ...rest }: ComponentProps<"select"> & { options: Options }) {
  return (
    <select {...useControl("h-8 truncate", className)} {...rest}>
      {labelled(options).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Checkbox({ label, ...rest }: ComponentProps<"input"> & { label: ReactNode }) {
  return (
    <label className="flex items-start gap-2">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0" {...rest} />
      <span>{label}</span>
    </label>
  );
}

export function Switch({ label, ...rest }: RadixSwitch.SwitchProps & { label: ReactNode }) {
  return (
    <label className="flex items-center gap-2">
      <RadixSwitch.Root
        className="h-5 w-9 shrink-0 rounded-full bg-muted p-0.5 disabled:opacity-50 aria-checked:bg-accent"
        {...rest}
      >
        <RadixSwitch.Thumb className="block size-4 rounded-full bg-surface transition data-[state=checked]:translate-x-4" />
      </RadixSwitch.Root>
      {label}
    </label>
  );
}

type MoneyInputProps = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  /** In minor units; null while the text is empty or is not an amount. */
  value: number | null;
  onChange: (amount: number | null) => void;
  currency: string;
};

export function MoneyInput({ value, onChange, currency, className, ...rest }: MoneyInputProps) {
  const [typed, setTyped] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const read = (text: string) => (text.includes("-") ? null : parseAmount(text, currency));
  const tidy = value === null ? "" : formatAmount(value, currency);
  const text = typed !== undefined && read(typed) === value ? typed : tidy;
  const problem = text && value === null ? `Enter an amount such as ${formatAmount(123450, currency)}.` : "";
  useEffect(() => input.current?.setCustomValidity(problem), [problem]);
  return (
    <span className={clsx("relative block", className)}>
      <span className="pointer-events-none absolute top-2 left-2.5 text-xs text-muted">{currency}</span>
      <Input
        ref={input}
        inputMode="decimal"
        autoComplete="off"
        className="w-full pl-11 text-right tabular-nums"
        aria-invalid={Boolean(problem)}
        value={text}
        onFocus={(event) => event.target.select()}
        onBlur={() => value !== null && setTyped(undefined)}
        onChange={({ target }) => {
          setTyped(target.value);
          onChange(read(target.value));
        }}
        {...rest}
      />
    </span>
  );
}

export interface FormProps<Result> {
  /** `field("email")` is the text of the control with that name. */
  onSubmit: (field: (name: string) => string, all: FormData) => Promise<Result>;
  submit: string;
  done?: string | ((result: Result) => string);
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
        if (!send.isPending) send.mutate(new FormData(event.currentTarget));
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
