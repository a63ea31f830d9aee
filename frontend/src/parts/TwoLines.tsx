import type { ReactNode } from "react";

/** A table cell with a quieter line under it. */
export function TwoLines({ children, under }: { children: ReactNode; under: ReactNode }) {
  return (
    <>
      <div className="truncate font-medium">{children}</div>
      <div className="truncate text-xs text-muted">{under}</div>
    </>
  );
}
