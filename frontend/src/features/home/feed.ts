/** The one connection to the live feed. It keeps the latest lines, and refreshes the screen when the books move. */

import { useSyncExternalStore } from "react";
import { queryClient, waitingQuery, type Schemas } from "@/api";
import { pacedRefresh } from "./pace";

export type Line = Pick<
  Schemas["DecisionView"],
  "id" | "summary" | "status" | "origin" | "decided_on" | "actor_name" | "customer_name"
>;

const MOST_LINES = 40;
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

const refreshSoon = pacedRefresh(queryClient);

let loadedAt: number | undefined;
let place = "";

function lost() {
  update({ connected: false });
  refreshSoon(); // which finds out whether the session has ended, or the server is down
}

function open(onRefused: () => void) {
  const source = new EventSource(place ? `/v1/feed?after=${place}` : "/v1/feed");
  let arrived: Line[] = [];
  let doubt: number | undefined;
  source.addEventListener("decision", (event) => arrived.unshift(JSON.parse(event.data)));
  source.addEventListener("changed", (event) => {
    if (event.lastEventId !== (place || String(loadedAt))) refreshSoon();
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
    if (!state.connected) refreshSoon();
    update({ connected: true });
  };
  // The server ends each stream on purpose, and the browser resumes it. Only a refusal needs a new connection.
  source.onerror = () => {
    doubt ??= setTimeout(lost, RETRY_MS);
    if (source.readyState === EventSource.CLOSED) onRefused();
  };
  return () => {
    clearTimeout(doubt);
    source.close();
  };
}

/** A hidden tab lets go, because a browser gives a host only six connections. */
export function follow() {
  // This is read before any screen loads, so a feed that opens at the same place has no news for them.
  loadedAt = queryClient.getQueryData<Schemas["Needs"]>(waitingQuery.queryKey)?.events;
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
      lost();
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
