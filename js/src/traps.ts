/**
 * A trap, such as a lack of memory or of stack, leaves an instance with whatever was half done. So
 * the next call gets a new instance.
 */

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** The glue numbers its instances, and marks each object with its own. */
interface Native {
  __wbg_inst: number;
  free(this: Native): void;
}

export class Traps {
  readonly #renew: () => void;
  #hasTrapped = false;
  #instance = 0;
  /** A validator may call jmend while jmend calls it, and the outer call needs its instance. */
  #depth = 0;

  constructor(renew: () => void) {
    this.#renew = renew;
  }

  /** Notes a trap in any method of the classes among `exported`. */
  watch(exported: object): void {
    for (const each of Object.values(exported)) {
      if (typeof each?.prototype?.free !== "function") continue;
      this.#watchMethodsOf(each);
      this.#watchMethodsOf(each.prototype);
      this.#guardFree(each.prototype);
    }
  }

  watched<Work extends (...args: never[]) => unknown>(work: Work): Work {
    const traps = this;
    const watching: Method = function (...args) {
      traps.#depth++;
      try {
        return Reflect.apply(work, this, args);
      } catch (thrown) {
        // The glue throws strings and plain errors. Each engine has its own class for a full stack.
        traps.#hasTrapped ||= thrown instanceof Error && thrown.constructor !== Error;
        throw thrown;
      } finally {
        traps.#depth--;
      }
    };
    return watching as unknown as Work;
  }

  /** Every object of the old instance throws after this. */
  renewIfTrapped(): void {
    if (!this.#hasTrapped || this.#depth > 0) return;
    this.#instance++;
    this.#renew();
    this.#hasTrapped = false;
  }

  #watchMethodsOf(owner: Record<string, unknown>): void {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      const isMethod = typeof value === "function" && name !== "constructor";
      if (isMethod) owner[name] = this.watched(value as Method);
    }
  }

  /** The glue would free an old object's address in the new instance. */
  #guardFree(prototype: Native): void {
    const isCurrent = (native: Native): boolean => native.__wbg_inst === this.#instance;
    const { free } = prototype;
    prototype.free = function () {
      if (isCurrent(this)) free.call(this);
    };
  }
}
