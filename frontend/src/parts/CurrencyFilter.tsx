import { api, useOrg } from "@/api";
import { useFilters } from "@/lib/url";
import { Select } from "@/ui";

/** The currency that the figures on screen are in. Currencies are never added together. */
export function useCurrency() {
  const home = useOrg().currency;
  return (useFilters()[0].currency ?? home) as "USD";
}

/** Shown only where the books hold more than one. */
export function CurrencyFilter() {
  const [currency, [, set]] = [useCurrency(), useFilters()];
  const options = api.useQuery("get", "/v1/overview/currencies").data?.items ?? [];
  if (options.length < 2) return null;
  return (
    <Select
      aria-label="Currency"
      options={options}
      value={currency}
      onChange={(event) => set({ currency: event.target.value })}
    />
  );
}
