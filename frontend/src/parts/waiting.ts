import { useWaiting } from "@/api";
import { sum } from "@/lib/money";
import { workKindLabel } from "@/lib/registry";

/** What needs a person, with the kinds that share a label as one. Its `kind` lists them, as the inbox's filter takes it. */
export function useWaitingByLabel() {
  const waiting = useWaiting();
  return [...new Set(waiting.map(({ kind }) => workKindLabel(kind)))].map((label) => {
    const own = waiting.filter(({ kind }) => workKindLabel(kind) === label);
    const [count, amount] = [sum(own.map((each) => each.count)), sum(own.map((each) => each.amount))];
    return { label, kind: own.map((each) => each.kind).join(","), count, amount };
  });
}
