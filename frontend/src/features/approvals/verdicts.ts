import { client, reply, type Schemas } from "@/api";

const at = (id: string) => ({ params: { path: { id } } });

export const preview = (id: string, body: Schemas["Edits"] = {}) =>
  reply(client.POST("/v1/approvals/{id}/preview", { ...at(id), body }));
export const approve = (id: string, token: string) =>
  reply(client.POST("/v1/approvals/{id}/approve", { ...at(id), body: { token } }));
export const reject = (id: string, reason: string) =>
  reply(client.POST("/v1/approvals/{id}/reject", { ...at(id), body: { reason } }));
export const closeAsStale = (id: string) => reply(client.POST("/v1/approvals/{id}/close-stale", at(id)));
export const withdraw = (id: string) => reply(client.POST("/v1/approvals/{id}/withdraw", at(id)));

/**
 * A preview's token lasts five minutes. It is not fetched again in the background, because what is approved must be
 * what the person read: once it has expired or the books have moved, approving is refused and a new one is shown.
 */
export const previewQuery = (id: string, edits: Schemas["Edits"] = {}) => ({
  queryKey: ["preview", id, edits],
  queryFn: () => preview(id, edits),
  staleTime: "static" as const,
  gcTime: 0,
});
