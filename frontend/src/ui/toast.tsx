import { CircleAlert, CircleCheck, X } from "lucide-react";
import { Toast } from "radix-ui";
import { useSyncExternalStore } from "react";

interface Options {
  tone?: "good" | "bad";
  action?: { label: string; run: () => void };
}

const MOST_SHOWN = 3;
let shown: (Options & { id: number; text: string })[] = [];
let count = 0;
let changed = () => {};

function show(next: typeof shown) {
  shown = next;
  changed();
}

export function toast(text: string, options: Options = {}) {
  show([...shown, { id: count++, text, ...options }].slice(-MOST_SHOWN));
}

function subscribe(listener: () => void) {
  changed = listener;
  return () => {};
}

export function Toasts() {
  return (
    <Toast.Provider>
      {useSyncExternalStore(subscribe, () => shown).map(({ id, text, tone, action }) => (
        <Toast.Root
          key={id}
          duration={tone === "bad" || action ? 10_000 : 4_000}
          onOpenChange={() => show(shown.filter((each) => each.id !== id))}
          className="floating flex items-start gap-2.5 p-3"
        >
          {tone === "bad" ? <CircleAlert className="mt-0.5 text-bad" /> : <CircleCheck className="mt-0.5 text-good" />}
          <Toast.Description className="min-w-0 flex-1 wrap-break-word">{text}</Toast.Description>
          {action && (
            <Toast.Action altText={action.label} onClick={action.run} className="font-medium text-accent">
              {action.label}
            </Toast.Action>
          )}
          <Toast.Close aria-label="Dismiss" className="-m-1 p-1.5 text-muted hover:text-ink">
            <X />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className="fixed left-3 z-60 flex w-88 max-w-[calc(100vw-1.5rem)] flex-col gap-2 outline-none max-lg:top-3 lg:bottom-3" />
    </Toast.Provider>
  );
}
