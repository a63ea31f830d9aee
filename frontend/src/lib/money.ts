/** Amounts are integers in a currency's minor unit. They go to and from text by their digits, never through a float. */

// ISO 4217, as on the server. Browsers follow CLDR, which gives some currencies fewer places.
const NO_PLACES = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF".split(" ");
const THREE_PLACES = "BHD IQD JOD KWD LYD OMR TND".split(" ");
const MAX_AMOUNT = 10 ** 14;

export const exponent = (currency: string) =>
  NO_PLACES.includes(currency) ? 0 : THREE_PLACES.includes(currency) ? 3 : 2;

function decimal(amount: number, places: number) {
  const digits = String(Math.abs(amount)).padStart(places + 1, "0");
  const point = digits.length - places;
  return `${amount < 0 ? "-" : ""}${digits.slice(0, point)}.${digits.slice(point)}0` as Intl.StringNumericLiteral;
}

const formats = new Map<string, Intl.NumberFormat>();

function format(amount: number, currency: string, options: Intl.NumberFormatOptions, locale?: string) {
  const places = exponent(currency);
  const key = JSON.stringify([currency, options, locale]);
  if (!formats.has(key)) {
    const exact = { currency, minimumFractionDigits: places, maximumFractionDigits: places };
    // Rupees are grouped in lakhs by whoever reads them in English, as the server writes them too.
    const lakhs = currency === "INR" && new Intl.NumberFormat(locale).resolvedOptions().locale.startsWith("en");
    formats.set(key, new Intl.NumberFormat(lakhs ? "en-IN" : locale, { ...exact, ...options }));
  }
  return formats.get(key)!.format(decimal(amount, places));
}

export const formatMoney = (amount: number, currency: string, locale?: string) =>
  format(amount, currency, { style: "currency" }, locale);

/** Rounded, as $1.2M, for the axes of charts. */
export const formatCompact = (amount: number, currency: string) =>
  format(amount, currency, {
    style: "currency",
    notation: "compact",
    minimumFractionDigits: 0,
    maximumFractionDigits: 1,
  });

/** With no symbol, as it is typed. */
export const formatAmount = (amount: number, currency: string, locale?: string) =>
  format(amount, currency, { numberingSystem: "latn" }, locale);

/** Null for text that could be misread, such as "1,5" where the comma groups thousands, or a fraction of a cent. */
export function parseAmount(text: string, currency: string, locale?: string): number | null {
  const point = new Intl.NumberFormat(locale, { numberingSystem: "latn" }).format(1.5)[1]!;
  const bare = text
    .replace(currency, "")
    .replace(/\p{Sc}/u, "")
    .trim()
    .replace("−", "-");
  const [whole = "", fraction = "", ...more] = bare.replace(/^-/, "").split(point);
  const grouped = /^[1-9]\d{0,2}([.,'’\s]\d{2,3})*[.,'’\s]\d{3}$/.test(whole);
  const places = exponent(currency);
  if (more.length || !(whole + fraction) || !(grouped || /^\d*$/.test(whole)) || !/^\d*$/.test(fraction)) return null;
  if (fraction.length > places) return null;
  const amount = Number(whole.replace(/\D/g, "") + fraction.padEnd(places, "0"));
  if (amount > MAX_AMOUNT) return null;
  return bare.startsWith("-") ? 0 - amount : amount;
}

export const sum = (amounts: number[]) => amounts.reduce((total, amount) => total + amount, 0);

const fineDollars = new Intl.NumberFormat(undefined, { style: "currency", currency: "USD", maximumFractionDigits: 6 });

/** What a model costs. */
export const formatMicrodollars = (amount: number) => fineDollars.format(decimal(amount, 6));
