/** JSON as plain objects, with no integer rounded and no prototype touched. */

export type Container = Record<string, unknown>;

/** The steps of a JSON Pointer. */
export function steps(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function pointer(steps: readonly PropertyKey[]): string {
  return steps
    .map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`)
    .join("");
}

export function put(container: Container, key: string, value: unknown): void {
  if (key === "__proto__") {
    Object.defineProperty(container, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  } else {
    container[key] = value;
  }
}

function own(container: unknown, key: string): unknown {
  return typeof container === "object" && container !== null && Object.hasOwn(container, key)
    ? (container as Container)[key]
    : undefined;
}

/** `longIntegers` gives the path and the digits of each one, as JSON. */
export function parseExactly(json: string, longIntegers: (json: string) => string): unknown {
  const holder: Container = { "": JSON.parse(json) };
  if (!/\d{16}/.test(json)) return holder[""];
  // From the end, since of a repeated key the last counts.
  for (const [path, digits] of (JSON.parse(longIntegers(json)) as [string, string][]).reverse()) {
    const way = ["", ...steps(path)];
    const key = way.pop() ?? "";
    const container = way.reduce(own, holder);
    if (own(container, key) === Number(digits)) put(container as Container, key, BigInt(digits));
  }
  return holder[""];
}

/** A string that no data holds. */
export function mark(): string {
  return `jmend-${Math.random().toString(36).slice(2)}-`;
}

/** Like `JSON.stringify`, but it writes a `bigint` too. `inspect` sees each member as it was given. */
export function stringify(
  value: unknown,
  inspect?: (key: string, member: unknown) => void,
): string {
  const long = mark();
  function replace(this: Container, key: string, inner: unknown): unknown {
    inspect?.(key, this[key]);
    return typeof inner === "bigint" ? long + inner : inner;
  }
  const json = JSON.stringify(value, replace) ?? "null";
  return json.includes(long) ? json.replace(new RegExp(`"${long}(-?\\d+)"`, "g"), "$1") : json;
}
