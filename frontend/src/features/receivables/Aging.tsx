import { keepPreviousData } from "@tanstack/react-query";
import { Hourglass } from "lucide-react";
import { lazy } from "react";
import { useNavigate } from "react-router";
import { api, useMay, useOrg, type Schemas } from "@/api";
import { useFilters } from "@/lib/url";
import { plural } from "@/lib/words";
import { BUCKETS } from "@/parts/aging";
import { CurrencyFilter, useCurrency } from "@/parts/CurrencyFilter";
import { ImportButton } from "@/parts/ImportButton";
import { Boundary, Card, DateFilter, Empty, Failure, LinkButton, Loading, Money, Page, Stat, Stats, Table } from "@/ui";

const LARGEST = 100;
const AgingChart = lazy(() => import("./AgingChart")); // the figures need not wait for the chart library

export default function Aging() {
  const [[{ as_of }], may] = [useFilters(), useMay()];
  const query = { as_of, currency: useCurrency(), limit: LARGEST };
  const { data, error } = api.useQuery(
    "get",
    "/v1/reports/aging",
    { params: { query } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page
      title="Aging"
      description="What was open on invoices at the end of a day."
      actions={
        <>
          {may("export") && (
            <LinkButton variant="ghost" to="/exports">
              Export
            </LinkButton>
          )}
          <CurrencyFilter />
          <DateFilter name="as_of" label="As of" fallback={useOrg().business_date} />
        </>
      }
    >
      {error ? <Failure error={error} /> : data ? <Report aging={data} /> : <Loading />}
    </Page>
  );
}

function Report({ aging }: { aging: Schemas["Aging"] }) {
  const navigate = useNavigate();
  const { currency, customers, customer_count } = aging;
  const money = (amount: number) => <Money amount={amount || null} currency={currency} />;
  if (!customers.length)
    return (
      <Empty icon={Hourglass} title="Nothing was open on that day" action={<ImportButton />}>
        Choose another date, or load an aging report.
      </Empty>
    );
  return (
    <>
      <Stats>
        <Stat label="Open on invoices" hint={plural(customer_count, "customer")}>
          {money(aging.total)}
        </Stat>
        <Stat label="Overdue">{money(aging.total - aging.current)}</Stat>
        <Stat label="Unused credit" hint="Not netted">
          {money(aging.open_credit)}
        </Stat>
        <Stat label="Unapplied cash" hint="Not netted">
          {money(aging.unapplied_cash)}
        </Stat>
      </Stats>
      <Card>
        <Boundary fallback={<div aria-busy className="h-40" />}>
          <AgingChart aging={aging} />
        </Boundary>
      </Card>
      <Card
        flush
        title="By customer"
        description={customer_count > LARGEST && `The ${LARGEST} largest. The totals are of all.`}
      >
        <Table
          label="Aging by customer"
          rows={customers}
          onRow={(row) => navigate(`/customers/${row.customer_id}`)}
          columns={[
            { header: "Customer", grow: true, cell: (row) => row.customer_name, footer: "Total" },
            ...[...BUCKETS, { key: "total", label: "Total" } as const].map(({ key, label }) => ({
              header: label,
              numeric: true,
              minor: key !== "total",
              cell: (row: Schemas["AgingRow"]) => money(row[key]),
              footer: money(aging[key]),
            })),
          ]}
        />
      </Card>
    </>
  );
}
