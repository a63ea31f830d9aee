import { ArrowUpRight, Brain, Calculator, Check, Hash, Mail, Truck, UserRound, type LucideIcon } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api";
import { dated } from "@/lib/dates";
import { linkTo } from "@/lib/registry";
import { Quoted } from "@/ui";

const ICONS: Record<string, LucideIcon> = {
  reference: Hash,
  payer: UserRound,
  amount: Calculator,
  mail: Mail,
  delivery: Truck,
  memory: Brain,
};

export function EvidenceList({ evidence }: { evidence: readonly Schemas["Evidence"][] }) {
  return (
    <ul className="space-y-1.5">
      {evidence.map(({ kind, text, quote, record_id }, index) => {
        const Icon = ICONS[kind] ?? Check;
        return (
          <li key={index} className="flex gap-2">
            <Icon className="mt-0.5 text-muted" />
            <div className="min-w-0">
              <Quoted text={dated(text)} quotes={[quote]} className="inline" />{" "}
              {record_id && linkTo(record_id) && (
                <Link
                  to={linkTo(record_id)!}
                  aria-label="Open this record"
                  className="-my-1 inline-block p-1 align-middle text-muted hover:text-accent"
                >
                  <ArrowUpRight className="size-3.5" />
                </Link>
              )}
              {quote && !text.toLowerCase().includes(quote.toLowerCase()) && (
                <Quoted text={quote} className="mt-1 border-l-2 border-edge pl-2 text-muted" />
              )}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
