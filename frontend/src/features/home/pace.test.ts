import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { pacedRefresh } from "./pace";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function screen() {
  const client = new QueryClient();
  const books = { version: 0 };
  const refresh = pacedRefresh(client);
  function panel(milliseconds: number) {
    const queryFn = vi.fn(() => new Promise((resolve) => setTimeout(resolve, milliseconds, books.version)));
    const observer = new QueryObserver(client, { queryKey: [milliseconds], queryFn });
    observer.subscribe(() => {});
    return { shows: () => observer.getCurrentResult().data, requests: () => queryFn.mock.calls.length };
  }
  return { panel, move: () => (books.version++, refresh()) };
}

test("a change during a slow request is not missed, and holds up no other panel", async () => {
  const { panel, move } = screen();
  const [quick, slow] = [panel(20), panel(3000)];
  await vi.advanceTimersByTimeAsync(100);
  move();
  await vi.advanceTimersByTimeAsync(100);
  expect([quick.shows(), slow.shows()]).toEqual([1, undefined]);
  await vi.advanceTimersByTimeAsync(6000);
  expect(slow.shows()).toBe(1);
});

test("a minute of news costs a few requests, and ends on the latest figures", async () => {
  const { panel, move } = screen();
  const [quick, slow] = [panel(20), panel(3000)];
  for (let n = 0; n < 120; n++) {
    await vi.advanceTimersByTimeAsync(500);
    move();
  }
  await vi.advanceTimersByTimeAsync(60_000);
  expect([quick.shows(), slow.shows()]).toEqual([120, 120]);
  expect([quick.requests(), slow.requests()]).toEqual([11, 6]);
});
