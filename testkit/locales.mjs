// Prints src/verify/locale/cldr.tsv from the CLDR data in this Node's ICU, and from libphonenumber's.
// `make locales` runs it.

import { getCountries, getCountryCallingCode, Metadata } from "libphonenumber-js";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const PAIRS = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
/** Not all, since a code such as ALL or CUP is an English word too. */
const CURRENCIES =
  `AED ARS AUD BDT BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK
  JPY KES KRW KZT MXN MYR NGN NOK NZD PEN PHP PKR PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD UYU VND ZAR`.split(
    /\s+/,
  );
/** They are used in documents everywhere, so they say nothing of a locale. */
const INTERNATIONAL = ["USD", "EUR"];
const ERAS = [
  ["ja", "japanese", [1930, 1990, 2020]],
  ["zh-TW", "roc", [2020]],
];

const row = (...cells) => console.log(cells.join("\t"));
const unique = (items) => [...new Set(items)];
const part = (parts, type) => parts.find((each) => each.type === type)?.value ?? "";
const numberParts = (tag, number, options) =>
  new Intl.NumberFormat(tag, { numberingSystem: "latn", ...options }).formatToParts(number);
const dateParts = (tag, date, options) =>
  new Intl.DateTimeFormat(tag, {
    numberingSystem: "latn",
    calendar: "gregory",
    timeZone: "UTC",
    ...options,
  }).formatToParts(date);

/** The decimal mark, the mark between groups, and the order of a date's parts. */
function habits(tag) {
  const number = numberParts(tag, 1234567.5);
  const order = dateParts(tag, 0)
    .map(({ type }) => ({ day: "D", month: "M", year: "Y" })[type])
    .join("");
  return [
    part(number, "decimal"),
    part(number, "group").replace(/\s/, "_").replace("’", "'"),
    order,
  ];
}

function months(tags) {
  const styles = ["long", "short"].flatMap((month) => [{ month }, { month, day: "numeric" }]);
  return Array.from({ length: 12 }, (_, month) => {
    const names = tags.flatMap((tag) =>
      styles.map((style) => part(dateParts(tag, Date.UTC(2026, month, 15), style), "month")),
    );
    const words = names.map((name) => name.toLowerCase().replace(/^(?:de |d’)|\.$/g, ""));
    return unique(
      words.filter((word) => /^[\p{L}\p{M}]{2,}$/u.test(word) && !/[月월]/.test(word)),
    ).join(" ");
  });
}

function scales(tags) {
  const powers = new Map();
  for (const tag of tags) {
    for (const compactDisplay of ["long", "short"]) {
      for (const number of [3, 4, 5, 6, 7, 8, 9, 12].flatMap((power) =>
        [1, 1.5, 2, 5].map((times) => times * 10 ** power),
      )) {
        const parts = numberParts(tag, number, {
          notation: "compact",
          compactDisplay,
          useGrouping: false,
        });
        const [word, shown] = [
          part(parts, "compact").toLowerCase().replace(/\.$/, ""),
          `${part(parts, "integer")}.${part(parts, "fraction")}0`,
        ];
        if (/^[\p{L}\p{M}]+$/u.test(word) && shown > 0 && !powers.has(word))
          powers.set(word, Math.round(Math.log10(number / shown)));
      }
    }
  }
  return [...powers].map(([word, power]) => `${word}=${power}`);
}

row(
  `# Made by \`make locales\` from Unicode CLDR ${process.versions.cldr} and libphonenumber; see PROVENANCE.md.`,
);
const isCanonical = (tag) => Intl.getCanonicalLocales(tag)[0] === tag;
const regions = [...PAIRS.map((pair) => pair.toUpperCase()), "419"];
for (const language of Intl.NumberFormat.supportedLocalesOf([
  ...PAIRS.filter(isCanonical),
  "fil",
])) {
  const tags = regions.map((region) => `${language}-${region}`).filter(isCanonical);
  const own = tags.filter((tag) => new Intl.NumberFormat(tag).resolvedOptions().locale === tag);
  const usual = habits(language);
  row("locale", language, ...usual);
  for (const tag of own.filter((tag) => String(habits(tag)) !== String(usual)))
    row("locale", tag, ...habits(tag));
  row("months", language, ...months([language, ...own]));
  row("scales", language, scales([language, ...own]).join(" "));
}

const spellings = new Map();
for (const currency of CURRENCIES) {
  const { language, region } = new Intl.Locale(`und-${currency.slice(0, 2)}`).maximize();
  const home = `${language}-${region}`;
  const symbols = [home, "en"].flatMap((tag) =>
    ["symbol", "narrowSymbol"].map((currencyDisplay) =>
      part(numberParts(tag, 1, { style: "currency", currency, currencyDisplay }), "currency"),
    ),
  );
  // `Ft` and `R` are far more often something else.
  for (const written of unique(
    [currency, ...symbols].map((symbol) => symbol.normalize("NFKC").replace(/\.$/, "")),
  )) {
    if (/^(?:Ft|R|L|K|P)$|[\s.\u200f]/.test(written)) continue;
    spellings.set(written, [
      ...(spellings.get(written) ?? []),
      [currency, INTERNATIONAL.includes(currency) ? "" : home],
    ]);
  }
}
for (const [written, uses] of spellings) {
  const homes = unique(uses.map(([, home]) => home));
  row(
    "currency",
    written,
    uses.map(([currency]) => currency).join(" "),
    homes.includes("") ? "" : homes.join(" "),
  );
}

for (const [tag, calendar, years] of ERAS) {
  for (const year of years) {
    const dates = ["short", "narrow"].map((era) =>
      dateParts(tag, Date.UTC(year, 6), { calendar, era, year: "numeric" }),
    );
    row(
      "era",
      unique(dates.map((date) => part(date, "era"))).join(" "),
      year - part(dates[0], "year"),
    );
  }
}

const plans = new Metadata();
for (const region of getCountries()) {
  plans.selectNumberingPlan(region);
  row(
    "dialling",
    region,
    getCountryCallingCode(region),
    plans.numberingPlan.nationalPrefix() || "",
  );
}
