import { api } from "@/api";
import { formatMicrodollars } from "@/lib/money";
import { Card, Facts, Notice } from "@/ui";

export function Models() {
  const agent = api.useQuery("get", "/v1/agent").data;
  if (!agent) return null;
  const spent = `${formatMicrodollars(agent.spent_this_month_microdollars)} of ${formatMicrodollars(agent.month_budget_microdollars)}`;
  return (
    <Card title="Models" description="A model only proposes. Whoever runs the server chooses it and its budget.">
      {agent.trouble && <Notice tone="warn">{agent.trouble}</Notice>}
      <Facts
        items={{
          "Reads replies": agent.model ?? "No model. Built-in rules take the clear cases, and a person the rest.",
          "Sorts routine mail": agent.router,
          "Spent this month": (agent.model ?? agent.router) && spent,
        }}
      />
    </Card>
  );
}
