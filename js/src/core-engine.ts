import { Engine } from "./engine.js";
import * as glue from "./generated/core.js";
import { compiled } from "./generated/core-module.js";

/** @internal */
export const engine = /* @__PURE__ */ new Engine(glue, compiled);
