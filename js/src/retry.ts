/** Asking the model again, and waiting for asynchronous refinements. */

import { asText, bytesOf, isParsed } from "./bytes.js";
import { engine } from "./full-engine.js";
import type * as glue from "./generated/full.js";
import type { Validators } from "./standard.js";
import type { Options, Outcome, Reply, RetryOptions, Text } from "./types.js";

/**
 * The engine cannot wait in the middle of its work. So each time that there is more to know, a reply
 * or a validation, it goes through the whole conversation again.
 */
export class Conversation {
  readonly #first: Text;
  readonly #options: Options & RetryOptions;
  readonly #replies: { text: Text; isResponse: boolean }[] = [];
  /** What `retryWith` threw. The earlier reply then stands. */
  failure: { cause: unknown } | undefined;

  constructor(first: Reply, options: Options & RetryOptions) {
    this.#first = asText(first);
    this.#options = options;
  }

  async outcome(gate: glue.Gate, gates: boolean, validators?: Validators): Promise<Outcome> {
    for (;;) {
      const exchange = this.#replay(gate, gates);
      const [prompt, answer] = [exchange.prompt(), exchange.finish()];
      if (await validators?.catchUp()) continue;
      if (prompt === undefined) return engine.outcome(answer);
      await this.#ask(prompt);
    }
  }

  #replay(gate: glue.Gate, gates: boolean): glue.Exchange {
    const { retryWith, retries, prompt = "" } = this.#options;
    const exchange = engine.attempt(() =>
      gate.exchange(bytesOf(this.#first), gates, retryWith ? retries : 0, prompt),
    );
    for (const { text, isResponse } of this.#replies) exchange.reply(bytesOf(text), isResponse);
    if (this.failure) exchange.fail(String(this.failure.cause));
    return exchange;
  }

  async #ask(prompt: string): Promise<void> {
    const { retryWith, provider } = this.#options;
    try {
      const reply = await retryWith?.(prompt);
      if (typeof reply !== "string" && (typeof reply !== "object" || reply === null))
        throw new TypeError(`retryWith must give text or a response, not ${reply}`);
      this.#replies.push({ text: asText(reply), isResponse: isParsed(reply) || provider != null });
    } catch (cause) {
      this.failure = { cause };
    }
  }
}
