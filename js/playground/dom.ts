/** All text goes in as text nodes, so none of it can become markup. */

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A screen reader announces every write to a status, even of the same text. */
export function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export const counted = (count: number): string => count.toLocaleString("en");

export function isInsideCharacter(text: string, at: number): boolean {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff;
}

/** The start and the end of a long text. Laying out a megabyte would block the page. */
export function shortened(text: string, most: number): (Node | string)[] {
  if (text.length <= most) return [text];
  const whole = (at: number) => (isInsideCharacter(text, at) ? at - 1 : at);
  const half = Math.floor(most / 2);
  const headEnd = whole(half);
  const tailStart = whole(text.length - half);
  const gap = element("span", "gap", `${counted(tailStart - headEnd)} characters not shown`);
  return [text.slice(0, headEnd), gap, text.slice(tailStart)];
}
