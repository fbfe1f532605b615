/** A value that changes in place, and snapshots of it that never do. */

import { type Container, put } from "./json.js";

/** A list this long is copied into a snapshot only if it is read. */
const LONG_LIST = 256;

/** A container on the way to the last change. */
interface Level {
  container: Container;
  /** Where the way goes on. */
  key: string;
  /** What the last snapshot has for it, if it has not changed since. */
  copy?: Container | LateCopy;
}

type LateCopy = () => Container;

export class Growing {
  /** The value is the one member of the first, so that the root has a place like any other. */
  readonly #levels: [Level, ...Level[]] = [{ container: { "": undefined }, key: "" }];
  /** Snapshots hold the containers that are off the way, so those must be copied to be changed. */
  #isShared = false;

  get value(): unknown {
    return this.#levels[0].container[""];
  }

  /** The steps to the last change. */
  get way(): string[] {
    return this.#levels.slice(1).map(({ key }) => key);
  }

  /** Goes to the place of the next change: the first `depth` steps of the last way, and then `steps`. */
  moveTo(depth: number, steps: readonly string[]): void {
    let at = depth;
    for (const key of steps) {
      const level = this.#levels[++at];
      if (level?.key === key) continue;
      this.#leaveBelow(at);
      // A late copy counts on the earlier items to stay.
      const isRevised = level && Array.isArray(level.container) && key in level.container;
      if (level && !isRevised) level.key = key;
      else this.#levels[at] = { container: this.#enter(at), key };
    }
    this.#leaveBelow(at);
    for (const level of this.#levels) level.copy = undefined;
  }

  set(value: unknown): void {
    const { container, key } = this.#levels.at(-1) as Level;
    put(container, key, value);
  }

  append(text: string): void {
    const { container, key } = this.#levels.at(-1) as Level;
    put(container, key, `${container[key]}${text}`);
  }

  snapshot(): unknown {
    this.#isShared = true;
    let inner: Level["copy"];
    for (let at = this.#levels.length - 1; at > 0; at--) {
      const level = this.#levels[at] as Level;
      const isMember = at > 1 && !Array.isArray(this.#levels[at - 1]?.container);
      level.copy ??= copyOf(level, inner, isMember);
      inner = level.copy;
    }
    return inner ?? this.value;
  }

  #enter(at: number): Container {
    const { container, key } = this.#levels[at - 1] as Level;
    const inner = container[key] as Container;
    if (!this.#isShared) return inner;
    const own = shallowCopy(inner);
    put(container, key, own);
    return own;
  }

  /** A branch that is as in the last snapshot stays the same object in the next. */
  #leaveBelow(at: number): void {
    while (this.#levels.length > at + 1) {
      const { copy } = this.#levels.pop() as Level;
      if (copy) this.set(typeof copy === "function" ? copy() : copy);
    }
  }
}

function shallowCopy(container: Container): Container {
  return (Array.isArray(container) ? container.slice() : { ...container }) as Container;
}

/** With `inner` in place of the open container in it. Only an object's member can be a getter. */
function copyOf({ container, key }: Level, inner: Level["copy"], isMember: boolean): Level["copy"] {
  if (typeof inner === "function")
    return Object.defineProperty({ ...container }, key, lateMember(key, inner));
  const last = inner ?? container[key];
  if (isMember && Array.isArray(container) && container.length >= LONG_LIST) {
    const length = container.length;
    let list: Container | undefined;
    return () => {
      list ??= Object.assign(container.slice(0, length), { [key]: last }) as unknown as Container;
      return list;
    };
  }
  const copy = shallowCopy(container);
  put(copy, key, last);
  return copy;
}

function lateMember(key: string, get: LateCopy): PropertyDescriptor {
  return {
    get,
    set(this: Container, value: unknown) {
      Object.defineProperty(this, key, { value, writable: true });
    },
  };
}
