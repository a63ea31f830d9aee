import { formatShortDay } from "@/lib/dates";
import { formatCompact, formatMoney } from "@/lib/money";

interface ColumnsProps {
  label: string;
  currency: string;
  points: { on: string; amount: number }[];
  color?: string;
}

/** Amounts by date, in plain elements: the chart library would add half again to the first screen's script. */
export function Columns({ label, currency, points, color = "bg-accent" }: ColumnsProps) {
  const most = Math.max(...points.map((point) => point.amount));
  const told = points.map(({ on, amount }) => `${formatShortDay(on)}: ${formatMoney(amount, currency)}`);
  if (!most) return <p className="grid h-58 place-items-center text-muted">None.</p>;
  const marks = [points[0], points[points.length >> 1], points.at(-1)];
  return (
    <figure role="img" aria-label={`${label}. ${told.join("; ")}`} className="text-[11px] text-muted">
      <p className="border-b border-dashed">{formatCompact(most, currency)}</p>
      <div className="flex h-48 border-b border-edge">
        {points.map(({ on, amount }, index) => (
          <div key={on} className="group relative flex flex-1 items-end px-[1.5px] hover:bg-wash">
            <div className={`w-full rounded-t-xs ${color}`} style={{ height: `${(100 * amount) / most}%` }} />
            <span
              className={`floating pointer-events-none absolute top-1 hidden rounded-md px-2 py-0.5 text-xs whitespace-nowrap text-ink group-hover:block ${index < points.length / 2 ? "left-full" : "right-full"}`}
            >
              {told[index]}
            </span>
          </div>
        ))}
      </div>
      <div className="mt-1 flex justify-between">
        {marks.map((point, n) => point && <span key={n}>{formatShortDay(point.on)}</span>)}
      </div>
    </figure>
  );
}
