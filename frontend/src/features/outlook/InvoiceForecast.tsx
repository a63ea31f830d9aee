import { api } from "@/api";
import { Day, Facts, Section } from "@/ui";
import { basisOf, rangeOf } from "./basis";

export default function InvoiceForecast({ id }: { id: string }) {
  const [forecast] = api.useSuspenseQuery("get", "/v1/forecast", { params: { query: { invoice_id: id } } }).data.items;
  if (!forecast) return null;
  return (
    <Section title="When it should be paid">
      <Facts
        items={{
          Expected: <Day on={forecast.expected_on} />,
          "80% range": rangeOf(forecast),
          "Based on": basisOf(forecast),
        }}
      />
    </Section>
  );
}
