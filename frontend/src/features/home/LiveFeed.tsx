import { Link } from "react-router";
import { dated, formatShortDay } from "@/lib/dates";
import { Outcome } from "@/parts/decisions";
import { Badge, Card, Loading } from "@/ui";
import { useFeed } from "./feed";

export function LiveFeed() {
  const { lines, connected } = useFeed();
  return (
    <Card
      flush
      title="Activity"
      className="flex flex-col max-xl:h-120 *:last:relative *:last:flex-1"
      actions={
        <>
          <Link to="/decisions?tier=1" className="link text-xs/6 text-muted">
            Notices
          </Link>
          <Badge tone={connected ? "good" : "warn"}>{connected ? "Live" : "Reconnecting"}</Badge>
        </>
      }
    >
      {!lines && <Loading />}
      {lines?.length === 0 && <p className="border-t p-4 text-muted">Each decision appears here as it is made.</p>}
      <ol aria-label="Latest decisions" className="absolute inset-0 overflow-y-auto empty:hidden">
        {lines?.map((line) => (
          <li key={line.id} className="animate-appear border-t">
            <Link to={`/decisions?id=${line.id}`} className="block px-4 py-2 -outline-offset-2 hover:bg-canvas">
              <span className="block truncate">{dated(line.summary)}</span>
              <span className="flex items-center gap-2 text-xs text-muted">
                <span className="flex-1 truncate">
                  {[line.customer_name, line.origin === "person" && line.actor_name].filter(Boolean).join(" · ") ||
                    line.actor_name}
                </span>
                {line.status !== "executed" && <Outcome status={line.status} />}
                {formatShortDay(line.decided_on)}
              </span>
            </Link>
          </li>
        ))}
      </ol>
    </Card>
  );
}
