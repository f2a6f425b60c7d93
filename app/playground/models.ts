/** The shipped models, in a worker. */
import { readModel } from "../../nn/model-file.ts";
import type { Model } from "../../nn/model.ts";
import type { Cargo, ModelName } from "./messages.ts";

let files: Cargo["models"];
const opened: Partial<Record<ModelName, Model>> = {};

/** Takes the files that the page sends first. */
export const receive = (models: Cargo["models"]): void => void (files = models);

/** A model, read on first need. Jobs share it, so none may train it. */
export const shipped = (name: ModelName): Model =>
  (opened[name] ??= readModel(Uint8Array.from(atob(files[name]), (byte) => byte.charCodeAt(0))));
