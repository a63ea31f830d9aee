import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import createHooks from "openapi-react-query";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** A refusal from the server. Its message is the problem document's `detail`, which is written for people. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly detail: string,
  ) {
    super(detail);
  }
}

let csrfToken = "";

export function setCsrfToken(token: string) {
  csrfToken = token;
}

export const client = createClient<paths>();

client.use({
  onRequest({ request }) {
    if (request.method !== "GET" && csrfToken) request.headers.set("X-CSRF-Token", csrfToken);
  },
  async onResponse({ response }) {
    if (response.ok) return;
    const problem: { detail?: string } = await response.json().catch(() => ({}));
    throw new ApiError(response.status, problem.detail ?? `The server answered ${response.status}.`);
  },
  onError({ error }) {
    if (error instanceof TypeError) return new ApiError(0, "Settle cannot be reached. Check your connection.");
  },
});

/** The body of a reply, as in `await reply(client.POST(...))`. A refusal has already been thrown. */
export async function reply<T>(request: Promise<{ data?: T }>): Promise<T> {
  return (await request).data as T;
}

export const api = createHooks(client);

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 5_000,
      retry: (failures, error) => failures < 2 && error instanceof ApiError && [0, 429, 503].includes(error.status),
    },
  },
});

/** Refetches what is on screen, and marks all else as stale. */
export const refresh = () => queryClient.invalidateQueries();
