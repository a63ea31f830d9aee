import { useLocation, useSearchParams } from "react-router";

/**
 * State that lives in the URL, so that it survives a reload and can be sent to a colleague.
 * An empty value is undefined. A default applies while its name is absent; `?status=` clears it.
 */
export function useFilters<F extends object = Record<string, string | undefined>>(defaults: Partial<F> = {}) {
  const [params, setParams] = useSearchParams();
  const { pathname } = useLocation();
  const given = Object.fromEntries([...params].map(([name, value]) => [name, value || undefined]));

  function set(changes: { [Name in keyof F]?: F[Name] | "" | null }) {
    if (location.pathname !== pathname) return; // a reply that came after the person had moved on
    const next = new URLSearchParams(location.search); // `params` lags when two changes come in one render
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined || value === null) next.delete(name);
      else next.set(name, String(value));
    }
    setParams(next, { replace: true });
  }

  return [{ ...defaults, ...given } as F, set] as const;
}
