import { humanize } from "@/lib/words";
import { BUCKETS } from "@/parts/aging";
import { Card, Dash, Day, Money, Stat, Stats, Table, type Column } from "@/ui";
import { Amount, Opens, TITLES, type Figure, type Month, type Pack } from "./Records";
import { AGE_COLORS, days, percent, Trend } from "./Trend";

const FLOWS = ["opening", "invoiced", "collected", "credited", "written_off", "adjusted"] as const;
const RATIOS = {
  standard_dso: ["Standard DSO", ["closing", "invoiced"]],
  countback_dso: ["Countback DSO", ["closing", "invoiced"]],
  best_possible_dso: ["Best possible DSO", ["current", "invoiced"]],
  days_delinquent: ["Days delinquent", ["overdue", "invoiced"]],
  cei_percent: ["Collection effectiveness", ["opening", "invoiced", "closing", "current"]],
} satisfies Record<string, [string, Figure[]]>;
type Ratio = keyof typeof RATIOS;

export function Overview({ pack }: { pack: Pack }) {
  const { figures, currency } = pack;
  const amount = (month: Month, figure: Figure, value?: number | null) => (
    <Amount month={month.month} of={[figure]} amount={value} currency={currency} />
  );
  const ratio = (month: Month, name: Ratio) => {
    const [title, of] = RATIOS[name];
    return (
      <Opens month={month.month} {...{ title, of }} formula={pack.formulas[title]}>
        {name === "cei_percent" ? percent(month[name]) : days(month[name])}
      </Opens>
    );
  };
  const amountColumn = (figure: (typeof FLOWS)[number] | "closing"): Column<Month> => ({
    header: TITLES[figure],
    numeric: true,
    cell: (month) => amount(month, figure, month[figure]),
  });
  const ratioColumn = (name: Ratio): Column<Month> => ({
    header: RATIOS[name][0].replace(" DSO", ""),
    numeric: true,
    cell: (month) => ratio(month, name),
  });
  const exchange: Column<Month> = {
    header: "Exchange difference",
    numeric: true,
    cell: (month) => <Money amount={month.exchange_difference} currency={currency} />,
  };
  const overdue = figures.aging ? figures.closing! - figures.aging.current : null;
  return (
    <>
      <Stats>
        <Stat label="Receivables" hint={<>{amount(figures, "overdue", overdue)} overdue</>}>
          {amount(figures, "closing", figures.closing)}
        </Stat>
        <Stat label="Invoiced">{amount(figures, "invoiced", figures.invoiced)}</Stat>
        <Stat
          label="Collected"
          hint={
            Boolean(figures.settled_in_erp) && (
              <>{amount(figures, "settled_in_erp", figures.settled_in_erp)} of it settled in the ERP</>
            )
          }
        >
          {amount(figures, "collected", figures.collected)}
        </Stat>
        <Stat
          label="Standard DSO"
          hint={
            figures.best_possible_dso !== null && <>{ratio(figures, "best_possible_dso")} if nothing were overdue</>
          }
        >
          {ratio(figures, "standard_dso")}
        </Stat>
        <Stat label="Collection effectiveness">{ratio(figures, "cei_percent")}</Stat>
      </Stats>
      <Trend
        pack={pack}
        title="Roll-forward"
        description={
          figures.known === "closing" ? "The opening balance fell in this month, so only its closing is known." : ""
        }
        series={[
          { label: "Invoiced", value: (month) => month.invoiced ?? null, color: "edge" },
          { label: "Collected", value: (month) => month.collected ?? null },
          { label: "Closing", value: (month) => month.closing ?? null, shape: "line", color: "warn" },
        ]}
        columns={[
          ...FLOWS.map(amountColumn),
          ...(pack.trend.some((month) => month.exchange_difference) ? [exchange] : []),
          amountColumn("closing"),
        ]}
      />
      <div className="grid items-start gap-5 xl:grid-cols-2">
        <Trend
          pack={pack}
          title="Days sales outstanding"
          format={(value) => days(value)!}
          series={[
            { label: "Standard", value: (month) => month.standard_dso ?? null, shape: "line" },
            { label: "Countback", value: (month) => month.countback_dso ?? null, shape: "line", color: "warn" },
            {
              label: "Best possible",
              value: (month) => month.best_possible_dso ?? null,
              shape: "line",
              color: "muted",
            },
            { label: "Days delinquent", value: (month) => month.days_delinquent ?? null, color: "edge" },
          ]}
          columns={(["standard_dso", "countback_dso", "best_possible_dso", "days_delinquent"] as const).map(
            ratioColumn,
          )}
        />
        <Trend
          pack={pack}
          title="Collection effectiveness"
          format={(value) => percent(value)!}
          series={[{ label: "Collection effectiveness", value: (month) => month.cei_percent ?? null }]}
          columns={[ratioColumn("cei_percent")]}
        />
      </div>
      <Trend
        pack={pack}
        title="Aging"
        series={BUCKETS.map(({ key, label }, index) => ({
          label,
          value: (month: Month) => month.aging?.[key] ?? null,
          color: AGE_COLORS[index],
          stack: "aging",
        }))}
        columns={[
          ...BUCKETS.map(({ key, label }) => ({
            header: label,
            numeric: true,
            cell: (month: Month) => amount(month, key, month.aging?.[key]),
          })),
          amountColumn("closing"),
        ]}
      />
      {pack.balances!.length > 1 && <Currencies pack={pack} />}
    </>
  );
}

function Currencies({ pack }: { pack: Pack }) {
  const used = (code: string) => pack.figures.rates!.find((rate) => rate.currency === code);
  return (
    <Card flush title="By currency" description="Each month is stated at the rates that held at its end.">
      <Table
        label="Receivables by currency"
        rows={pack.balances!}
        columns={[
          { header: "Currency", cell: (line) => line.currency, footer: "Total" },
          {
            header: "Receivables",
            numeric: true,
            cell: (line) => <Money amount={line.receivables} currency={line.currency} />,
          },
          { header: "Rate", numeric: true, roomy: true, cell: (line) => used(line.currency)?.rate ?? <Dash /> },
          { header: "Dated", minor: true, cell: (line) => <Day on={used(line.currency)?.dated_on} /> },
          { header: "From", minor: true, cell: (line) => humanize(used(line.currency)?.source ?? "") },
          {
            header: `In ${pack.currency}`,
            numeric: true,
            cell: (line) => <Money amount={line.receivables_in_report} currency={pack.currency} />,
            footer: <Money amount={pack.figures.closing} currency={pack.currency} />,
          },
        ]}
      />
    </Card>
  );
}
