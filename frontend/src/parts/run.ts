import { client, finished, reply } from "@/api";

/** Has the agent work the books, through a sandbox's day `as_of`, and gives what it did. */
export async function run(as_of?: string, onProgress?: (step: string) => void) {
  const { id } = await reply(client.POST("/v1/runs", { body: { as_of } }));
  const poll = () => client.GET("/v1/runs/{id}", { params: { path: { id } } });
  return (await finished(poll, (job) => onProgress?.(job.progress))).result!;
}
