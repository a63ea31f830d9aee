import type { Schemas } from "@/api";
import { BUCKETS } from "@/parts/aging";
import { Chart } from "@/ui/charts";

export default function AgingChart({ aging }: { aging: Schemas["Aging"] }) {
  return (
    <Chart
      label="Open amount by age"
      height={160}
      currency={aging.currency}
      points={[...BUCKETS]}
      x={(bucket) => bucket.label}
      series={[{ label: "Open", value: (bucket) => aging[bucket.key] }]}
    />
  );
}
