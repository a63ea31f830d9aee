import type { Middleware } from "openapi-fetch";

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-"); // randomUUID needs https

/** A change whose reply was lost may have been made. Sent again, it carries the same key, and so is made once. */
export function safeRetries(): Middleware {
  let unanswered: { sent: string; key: string } | undefined;
  return {
    async onRequest({ request }) {
      if (request.method !== "POST" || request.headers.get("Content-Type")?.startsWith("multipart/")) return;
      const sent = `${request.url} ${await request.clone().text()}`;
      if (sent !== unanswered?.sent) unanswered = { sent, key: newKey() };
      request.headers.set("Idempotency-Key", unanswered.key);
    },
    onResponse({ request, response }) {
      if (response.status < 500 && request.headers.get("Idempotency-Key") === unanswered?.key) unanswered = undefined;
    },
  };
}
