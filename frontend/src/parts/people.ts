import { useList } from "@/api";

/** The names of those who can work collections, by id. */
export function useCollectors(): Record<string, string> {
  const { items } = useList("/v1/members", { limit: 1000 });
  const able = items.filter((each) => !each.removed_on && ["owner", "controller", "collector"].includes(each.role));
  return Object.fromEntries(able.map((each) => [each.id, each.name || each.email]));
}

export const addresses = (text: string) => text.split(/[\s,;]+/).filter(Boolean);
