import { createRequire } from "node:module";

/** This whyrl's version, and what it says of itself. */
export const { version, description } = createRequire(import.meta.url)("whyrl/package.json") as {
  version: string;
  description: string;
};
