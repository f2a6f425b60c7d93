/** What passes between the page and a worker. */

/** The shipped models that the page carries. */
export const MODEL_NAMES = [
  "emergency-reward",
  "emergency-policy",
  "emergency-expert",
  "lava-half-trained",
  "lava-reckless",
] as const;

/** The name of one of them. */
export type ModelName = (typeof MODEL_NAMES)[number];

/** What the page carries beside its script: the worker's script, and the models in base64. */
export interface Cargo {
  readonly worker: string;
  readonly models: Readonly<Record<ModelName, string>>;
}

/** From the page. A start ends the job before it. */
export type Request =
  | { readonly kind: "models"; readonly models: Cargo["models"] }
  | { readonly kind: "start"; readonly id: number; readonly job: string; readonly input: unknown }
  | { readonly kind: "pause" | "resume" | "cancel" };

/** From the worker: what a job has yielded since the last answer, and how it ended if it has. */
export interface Answer {
  readonly id: number;
  readonly reports: readonly unknown[];
  readonly end?: { readonly result: unknown } | { readonly failure: string };
}
