/** The one connection to the live feed. It keeps the latest lines, and refreshes the screen when the books move. */

import { useSyncExternalStore } from "react";
import { queryClient, type Schemas } from "@/api";

export type Line = Pick<
  Schemas["DecisionView"],
  "id" | "summary" | "status" | "origin" | "decided_on" | "actor_name" | "customer_name"
>;

const MOST_LINES = 40;
const REST_MS = 2000; // between refreshes, so that a long run does not set off thousands
const RETRY_MS = 3000;

let state: { lines?: Line[]; connected: boolean } = { connected: true };
const listeners = new Set<() => void>();

function update(changes: Partial<typeof state>) {
  state = { ...state, ...changes };
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useFeed = () => useSyncExternalStore(subscribe, () => state);

let refreshing = false;
let behind = false;

async function refreshSoon() {
  behind = true;
  if (refreshing) return;
  refreshing = true;
  while (behind) {
    behind = false;
    await queryClient.invalidateQueries(undefined, { cancelRefetch: false });
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
  }
  refreshing = false;
}

let place = "";

function open(onRefused: () => void) {
  const source = new EventSource(place ? `/v1/feed?after=${place}` : "/v1/feed");
  let arrived: Line[] = [];
  let doubt: number | undefined;
  source.addEventListener("decision", (event) => arrived.unshift(JSON.parse(event.data)));
  source.addEventListener("changed", (event) => {
    void refreshSoon(); // the first too: the books may have moved between the screen's loading and the feed's opening
    place = event.lastEventId;
    const lines = [...arrived, ...(state.lines ?? [])];
    arrived = [];
    update({
      lines: lines.filter((line, n) => lines.findIndex(({ id }) => id === line.id) === n).slice(0, MOST_LINES),
    });
  });
  source.onopen = () => {
    clearTimeout(doubt);
    doubt = undefined;
    update({ connected: true });
  };
  // The server ends each stream on purpose, and the browser resumes it. Only a refusal needs a new connection.
  source.onerror = () => {
    doubt ??= setTimeout(update, RETRY_MS, { connected: false });
    if (source.readyState === EventSource.CLOSED) onRefused();
  };
  return () => {
    clearTimeout(doubt);
    source.close();
  };
}

/** A hidden tab lets go, because a browser gives a host only six connections. */
export function follow() {
  let close: (() => void) | undefined;
  let retry: number | undefined;
  function stop() {
    close?.();
    clearTimeout(retry);
  }
  function restart() {
    stop();
    if (document.hidden) return;
    close = open(() => {
      update({ connected: false });
      void refreshSoon(); // which finds out whether the session has ended
      retry = setTimeout(restart, RETRY_MS);
    });
  }
  restart();
  document.addEventListener("visibilitychange", restart);
  return () => {
    stop();
    document.removeEventListener("visibilitychange", restart);
  };
}
