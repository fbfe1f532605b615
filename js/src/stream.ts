import { Chunks, isParsed } from "./bytes.js";
import {
  type Engine,
  type NativeGate,
  type NativeLive,
  type Prepared,
  resultOf,
} from "./engine.js";
import { refusal } from "./errors.js";
import { Growing } from "./growing.js";
import { pointer, steps } from "./json.js";
import type { Outcome, Reply, StreamEvent, StreamOptions } from "./types.js";

type Change = [event: "set" | "append" | "close", depth: number, rest: string, text: string];

/** The part of a `fetch` response that a stream reads. */
interface Fetched {
  ok: boolean;
  status: number;
  headers: { get(name: string): string | null };
  body: unknown;
}

interface Settings extends StreamOptions {
  /** The bytes are a provider's response. */
  readsResponse?: boolean;
  /** The schema's `type`. */
  rootType?: unknown;
}

const EVENT_STREAM = /event-?stream|ndjson/;

/** A value that can be shown while it arrives. An abandoned one is freed with its garbage. */
export class BaseStream<Whole, SoFar = unknown> {
  readonly #engine: Engine<NativeGate>;
  readonly #prepared: Prepared;
  readonly #settings: Settings;
  readonly #chunks = new Chunks();
  readonly #growing = new Growing();
  /** Since the last partial. */
  #hasChanged = false;
  #live: NativeLive | undefined;
  #outcome: Outcome | undefined;

  /** @internal */
  constructor(engine: Engine<NativeGate>, prepared: Prepared, settings: Settings = {}) {
    this.#engine = engine;
    this.#prepared = prepared;
    this.#settings = settings;
    this.#live = prepared.gate.live(settings.onEvent !== undefined);
    prepared.release?.();
    if (settings.readsResponse) this.#feedResponse(new Uint8Array(), false);
  }

  /** Takes text or bytes, which may end anywhere, or a provider's event, or an SDK's object. */
  feed(chunk: Reply): void {
    const bytes = this.#chunks.next(chunk);
    this.#tell(isParsed(chunk) ? this.#feedResponse(bytes, true) : this.#feed(bytes));
  }

  /**
   * Feeds all the chunks, and gives a snapshot each time that the value has changed. A partial is only
   * for display: it is not validated.
   */
  partials(chunks: AsyncIterable<Reply> | Fetched): AsyncGenerator<SoFar, void>;
  partials(chunks: Iterable<Reply>): Generator<SoFar, void>;
  partials(chunks: Iterable<Reply> | AsyncIterable<Reply> | Fetched): unknown {
    const given = Object(chunks);
    if (Symbol.asyncIterator in given) return this.#partialsAsync(given);
    if (Symbol.iterator in given) return this.#partials(given);
    if ("body" in given) return this.#partialsAsync(this.#bodyOf(given));
    const hint = "then" in given ? "; await the promise first" : "";
    throw new TypeError(`partials takes an iterable of chunks, or a fetch response${hint}`);
  }

  /** The value so far, for display. It is updated in place, and undefined until it starts. */
  get value(): SoFar | undefined {
    return this.#growing.value as SoFar | undefined;
  }

  /** The value so far, which never changes. It shares each branch that is as in the last snapshot. */
  snapshot(): SoFar | undefined {
    return this.#growing.snapshot() as SoFar | undefined;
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
  result(): Whole {
    const outcome = this.finish();
    if (outcome.feedback !== null) throw refusal(outcome);
    return resultOf(outcome.value, this.#prepared) as Whole;
  }

  *#partials(chunks: Iterable<Reply>): Generator<SoFar, void> {
    for (const chunk of chunks) {
      this.feed(chunk);
      if (this.#takeChange()) yield this.snapshot() as SoFar;
    }
    if (this.#endChanges()) yield this.snapshot() as SoFar;
  }

  async *#partialsAsync(chunks: AsyncIterable<Reply>): AsyncGenerator<SoFar, void> {
    for await (const chunk of chunks) {
      this.feed(chunk);
      if (this.#takeChange()) yield this.snapshot() as SoFar;
    }
    if (this.#endChanges()) yield this.snapshot() as SoFar;
  }

  #bodyOf({ ok, status, headers, body }: Fetched): AsyncIterable<Reply> {
    if (!ok || !body) throw new TypeError(`the response has no reply: its status is ${status}`);
    if (EVENT_STREAM.test(headers.get("content-type") ?? ""))
      this.#feedResponse(new Uint8Array(), false);
    return body as AsyncIterable<Reply>;
  }

  /** Brackets in the words before the value may be of another kind, and are not shown. */
  #takeChange(): boolean {
    const [hasChanged, { rootType }, value] = [this.#hasChanged, this.#settings, this.value];
    this.#hasChanged = false;
    if (rootType === "array") return hasChanged && Array.isArray(value);
    if (rootType === "object") return hasChanged && isParsed(value) && !Array.isArray(value);
    return hasChanged;
  }

  /** The end may change the value. A cut adds only a guess, such as the start of a number. */
  #endChanges(): boolean {
    return this.finish().complete && this.#takeChange();
  }

  #open(): NativeLive {
    if (!this.#live) throw new TypeError("the stream has finished");
    return this.#live;
  }

  #feed(bytes: Uint8Array): StreamEvent[] {
    const live = this.#open();
    return this.#apply(this.#engine.attempt(() => live.feed(bytes)));
  }

  /** From the first such call on, all bytes are taken for the response. */
  #feedResponse(bytes: Uint8Array, isEvent: boolean): StreamEvent[] {
    const live = this.#open();
    const changes = this.#engine.attempt(() => live.feed_response?.(bytes, isEvent));
    if (changes === undefined)
      throw new TypeError(`"jmend/core" reads no provider's events; import from "jmend"`);
    return this.#apply(changes);
  }

  /** The listener is called last, so the value is up to date even if that throws. */
  #tell(events: StreamEvent[]): void {
    for (const event of events) this.#settings.onEvent?.(event);
  }

  #apply(changes: string): StreamEvent[] {
    const events: StreamEvent[] = [];
    for (const [event, depth, rest, text] of JSON.parse(changes) as Change[]) {
      if (event === "close") {
        events.push({ event, path: rest });
        continue;
      }
      this.#hasChanged = true;
      this.#growing.moveTo(depth, rest ? steps(rest) : []);
      if (event === "set") this.#growing.set(this.#engine.value(text));
      else this.#growing.append(text);
      if (this.#settings.onEvent) {
        const path = pointer(this.#growing.way);
        events.push(
          event === "set"
            ? { event, path, value: this.#engine.value(text) }
            : { event, path, text },
        );
      }
    }
    return events;
  }
}
