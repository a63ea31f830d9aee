import clsx from "clsx";
import type { ReactNode } from "react";

export interface Heading {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, description, actions }: Heading) {
  return (
    <header className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
      <title>{`${title} · Settle`}</title>
      <div className="min-w-0 flex-1 basis-56">
        <h1 className="text-xl/8 font-semibold tracking-tight wrap-break-word">{title}</h1>
        {description && <div className="text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </header>
  );
}

/** A screen that scrolls as one. For a list, use `ListPage`. */
export function Page({ children, narrow, ...heading }: Heading & { children: ReactNode; narrow?: boolean }) {
  return (
    <div className={clsx("mx-auto max-w-7xl space-y-5 px-4 pt-5 pb-12 md:px-6", narrow && "*:max-w-3xl")}>
      <PageHeader {...heading} />
      {children}
    </div>
  );
}

/** The frame of a screen for someone who is not signed in. */
export function PublicPage({ children, ...heading }: Heading & { children: ReactNode }) {
  return (
    <main className="mx-auto max-w-md px-4 pt-[14vh] pb-12">
      <p className="mb-6 flex items-center justify-center gap-2 text-lg font-semibold tracking-tight">
        <img src="/icon.svg" alt="" className="size-7" /> Settle
      </p>
      <div className="space-y-5 rounded-xl border bg-surface p-7 shadow-control">
        <PageHeader {...heading} />
        {children}
      </div>
    </main>
  );
}

type Block = Partial<Heading> & { children: ReactNode; className?: string };

function BlockHeader({ title, description, actions, className }: Omit<Block, "children">) {
  if (!title) return null;
  return (
    <div className={clsx("flex flex-wrap items-center justify-between gap-x-4 gap-y-2", className)}>
      <div className="min-w-0 flex-1 basis-40">
        <h2 className="text-[14px] font-semibold">{title}</h2>
        {description && <p className="text-muted">{description}</p>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

/** `flush` is for a table, which runs to the card's edges. */
export function Card({ children, className, flush, ...heading }: Block & { flush?: boolean }) {
  return (
    <section className={clsx("min-w-0 overflow-hidden rounded-xl border bg-surface", className)}>
      <BlockHeader {...heading} className={clsx("px-4 pt-3.5", flush && "pb-3")} />
      <div className={flush ? "overflow-x-auto [--gutter:1rem]" : "space-y-4 p-4"}>{children}</div>
    </section>
  );
}

/** A titled part of a pane or a page, with no frame. */
export function Section({ children, className, ...heading }: Block) {
  return (
    <section className={clsx("space-y-2.5", className)}>
      <BlockHeader {...heading} />
      {children}
    </section>
  );
}

export function Disclosure({ title, open, children }: { title: string; open?: boolean; children: ReactNode }) {
  return (
    <details open={open} className="rounded-lg border">
      <summary className="rounded-lg px-3 py-2 font-medium marker:text-muted">{title}</summary>
      <div className="space-y-3 border-t p-3">{children}</div>
    </details>
  );
}
