import { Chunks } from "./bytes.js";
import {
  type Engine,
  type NativeGate,
  type NativeLive,
  type Prepared,
  resultOf,
} from "./engine.js";
import { refusal } from "./errors.js";
import { type Container, pointer, put, steps } from "./json.js";
import type { Outcome, StreamEvent, Text } from "./types.js";

type Change = [event: "set" | "append" | "close", depth: number, rest: string, text: string];

/** A value that can be shown while it arrives. An abandoned one is freed with its garbage. */
export class BaseStream<T> {
  readonly #engine: Engine<NativeGate>;
  readonly #prepared: Prepared;
  readonly #onEvent: ((event: StreamEvent) => void) | undefined;
  readonly #chunks = new Chunks();
  /** The value is its one member, so that the root has a place like any other. */
  readonly #holder: Container = { "": undefined };
  /** The path of the last change. */
  readonly #way = [""];
  /** The containers that no snapshot holds. Until the first snapshot, that is all of them. */
  #unshared: WeakSet<object> | undefined;
  #live: NativeLive | undefined;
  #outcome: Outcome | undefined;

  /** @internal */
  constructor(
    engine: Engine<NativeGate>,
    prepared: Prepared,
    onEvent?: (event: StreamEvent) => void,
  ) {
    this.#engine = engine;
    this.#prepared = prepared;
    this.#onEvent = onEvent;
    this.#live = prepared.gate.live(onEvent !== undefined);
    prepared.release?.();
  }

  /** Takes the next chunk, which may end anywhere. */
  feed(chunk: Text): void {
    this.#tell(this.#feed(this.#chunks.next(chunk)));
  }

  /** The value so far, for display. It is updated in place, and undefined until it starts. */
  get value(): unknown {
    return this.#holder[""];
  }

  /** The value so far, which never changes. It shares each branch that is as in the last snapshot. */
  snapshot(): unknown {
    this.#unshared = new WeakSet();
    return this.value;
  }

  /** Ends the input, and gives what `repair` gives for all of it. */
  finish(): Outcome {
    if (this.#outcome) return this.#outcome;
    const events = this.#feed(this.#chunks.rest());
    const last = this.#open().finish();
    this.#live = undefined;
    this.#prepared.settle?.();
    const end = last.indexOf("\n");
    this.#outcome = this.#engine.outcome(last.slice(end + 1));
    this.#tell([
      ...events,
      ...this.#apply(last.slice(0, end)),
      { event: "end", verdict: this.#outcome.verdict },
    ]);
    return this.#outcome;
  }

  /** Ends the input, and gives what `gate` gives for all of it. */
  result(): T {
    const outcome = this.finish();
    if (outcome.feedback !== null) throw refusal(outcome);
    return resultOf(outcome.value, this.#prepared) as T;
  }

  #open(): NativeLive {
    if (!this.#live) throw new TypeError("the stream has finished");
    return this.#live;
  }

  #feed(bytes: Uint8Array): StreamEvent[] {
    const live = this.#open();
    return this.#apply(this.#engine.attempt(() => live.feed(bytes)));
  }

  /** The listener is called last, so the value is up to date even if that throws. */
  #tell(events: StreamEvent[]): void {
    for (const event of events) this.#onEvent?.(event);
  }

  #apply(changes: string): StreamEvent[] {
    const events: StreamEvent[] = [];
    for (const [event, depth, rest, text] of JSON.parse(changes) as Change[]) {
      if (event === "close") {
        events.push({ event, path: rest });
        continue;
      }
      this.#way.length = depth + 1;
      if (rest) this.#way.push(...steps(rest));
      const [container, key] = [this.#container(), this.#way.at(-1) ?? ""];
      put(container, key, event === "set" ? this.#engine.value(text) : `${container[key]}${text}`);
      if (this.#onEvent) {
        const path = pointer(this.#way.slice(1));
        events.push(
          event === "set"
            ? { event, path, value: this.#engine.value(text) }
            : { event, path, text },
        );
      }
    }
    return events;
  }

  /** Copies each container on the way that a snapshot holds. */
  #container(): Container {
    let container = this.#holder;
    for (const step of this.#way.slice(0, -1)) {
      let inner = container[step] as Container;
      if (this.#unshared && !this.#unshared.has(inner)) {
        inner = (Array.isArray(inner) ? inner.slice() : { ...inner }) as Container;
        this.#unshared.add(inner);
        put(container, step, inner);
      }
      container = inner;
    }
    return container;
  }
}
