/** Opens the three kinds of model file, and checks an imported one against its recording. */
import { realpathSync, statSync } from "node:fs";
import {
  basename,
  dirname,
  extname,
  isAbsolute,
  join,
  normalize,
  relative,
  resolve,
  sep,
} from "node:path";
import * as v from "valibot";
import { blame, FailedCheck, InputError } from "../../lib/errors.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { check } from "../../lib/schema.ts";
import { readDescribedModel, readModel, writeModel } from "../../nn/model-file.ts";
import type { Model } from "../../nn/model.ts";
import { ROLES, type Use } from "../../nn/onnx/choose.ts";
import type { OnnxFile } from "../../nn/onnx/graph.ts";
import { type AnyModel, CHOICE_KEYS, onnxModel } from "../../nn/onnx/model.ts";
import { readOnnx } from "../../nn/onnx/read.ts";
import { type Parity, parityOf, readRecording, type Recording } from "../../nn/parity.ts";
import { inputExists, parseLimited, readBytes, readJson, readText, withFiles } from "./files.ts";
import { recordRead, type Run } from "../run.ts";
import { digestOf } from "../runs/digest.ts";

/** A model, and the file to blame for its faults. It is plain data. */
export interface ModelFile {
  readonly path: string;
  readonly model: AnyModel;
  /** Of the weights and the description in force, wherever they lie. */
  readonly digest: string;
  /** For someone else's model: how it matches its recording, or null if there is none. */
  readonly parity?: Parity | null;
}

/** A file that is read, with no choice made yet. `recordings` are where its recording may lie. */
export type OpenedFile = { readonly path: string; readonly recordings: readonly string[] } & (
  { readonly model: Model } | { readonly onnx: OnnxFile; readonly descriptions: readonly unknown[] }
);

/** The `key=value` parts of a text. After `world`, any key that is not ours is that world's argument. */
function choicesIn(text: string): string[] {
  const parts: string[] = [];
  for (const part of text.split(/,(?=\s*\w+=)/)) {
    const isOurs = CHOICE_KEYS.includes(part.split("=")[0].trim());
    parts.push(!isOurs && /^\s*world=/.test(parts.at(-1) ?? "") ? `${parts.pop()},${part}` : part);
  }
  return parts;
}

/** Splits `policy.onnx#tensor=logits,state=obs` into the path and the description. */
function splitName(run: Run, name: string): [path: string, inline?: object] {
  const [, path, text] = /^(.*?\.\w+)#([^#]*)$/s.exec(name) ?? [];
  if (path === undefined || inputExists(run, name)) return [name];
  const [choices, inputs] = [new Map<string, unknown>(), new Map<string, unknown>()];
  for (const part of choicesIn(text)) {
    const [, key, value] = /^\s*(\w+)=(.+)$/s.exec(part) ?? [];
    if (!key) throw new InputError(`${path}: expected key=value after #, not "${part}"`);
    const all = ROLES.some((role) => role === key) ? inputs : choices;
    if (all.has(key)) throw new InputError(`${path}: "${key}" is given twice`);
    all.set(key, key === "input" ? value.split("x").map(Number) : value);
  }
  return [path, { inputs: Object.fromEntries(inputs), ...Object.fromEntries(choices) }];
}

/** The path of a file that another names. No link and no ".." may lead out of that one's folder. */
function beside(run: Run, path: string, name: string): string {
  const refuseOutside = (folder: string, file: string) => {
    const way = relative(folder, file);
    if (
      isAbsolute(name) ||
      isAbsolute(way) ||
      [way, normalize(name)].some((one) => one.split(sep)[0] === "..")
    )
      throw new InputError(
        `weights must be in the ${hasExtension(path, "json") ? "description" : "model"}'s folder`,
      );
  };
  refuseOutside(resolve(dirname(path)), resolve(dirname(path), name));
  // A rerun looks names up in its manifest, whose files are known to be no links.
  if (run.sandbox) return join(dirname(path), name);
  const [folder, file] = [dirname(path), join(dirname(path), name)].map((one) =>
    withFiles(() => realpathSync(one)),
  );
  refuseOutside(folder, file);
  if (!statSync(file).isFile()) throw new InputError("it is not a file");
  return join(dirname(path), name);
}

const hasExtension = (path: string, ...known: string[]) =>
  known.includes(extname(path).slice(1).toLowerCase());

/** Unpickling runs whatever code a file holds, so that is left to the user's own Python. */
function refusePickle(path: string): never {
  const word = /^[\w./][\w./-]*$/.test(path) ? path : "FILE";
  throw new InputError(
    `whyrl never unpickles; if you trust the file, export it with \`whyrl python export ${word} --env ID --out policy.onnx\``,
  );
}

/** A file of weights, unless it is one of the things that are often taken for one. */
function readWeights(run: Run, path: string, owner = path): Uint8Array {
  if (hasExtension(path, "csv", "tsv", "jsonl"))
    throw new InputError(
      "it is no model; `whyrl rules` reads a log, and --episodes an episode file",
    );
  if (hasExtension(path, "py"))
    throw new InputError(
      "it is no model; export a module with `whyrl python export MODULE:NAME`, or name an environment as gym:MODULE:ID",
    );
  if (hasExtension(path, "zip", "pt", "pth", "pkl")) refusePickle(path);
  const bytes = readBytes(run, path, owner);
  const start = String.fromCharCode(...bytes.subarray(0, 24));
  if (start.startsWith("PK\x03\x04")) refusePickle(path);
  if (start.startsWith("version https://git-lfs"))
    throw new InputError("it is a Git LFS pointer; run `git lfs pull`");
  return bytes;
}

function openOnnx(run: Run, path: string, owner = path): OnnxFile {
  const sideFiles = new Map<string, Uint8Array>();
  return readOnnx(readWeights(run, path, owner), (name) => {
    const file = beside(run, path, name);
    // Many names for one file must not fill the memory.
    const real = run.sandbox ? file : realpathSync(file);
    if (!sideFiles.has(real)) sideFiles.set(real, readBytes(run, file, owner));
    else if (!run.sandbox) recordRead(run, owner, file, sideFiles.get(real)!);
    return sideFiles.get(real)!;
  });
}

const recordingFor = (path: string) =>
  `${path.slice(0, -extname(path).length || undefined)}.recorded.json`;

function open(run: Run, path: string): OpenedFile {
  const recordings = [recordingFor(path)];
  if (hasExtension(path, "onnx"))
    return { path, recordings, onnx: openOnnx(run, path), descriptions: [] };
  if (!hasExtension(path, "json"))
    return { path, recordings: [], model: readModel(readWeights(run, path)) };
  if (path.endsWith(".recorded.json"))
    throw new InputError("it is a recording; name the model that lies beside it");
  const json = parseLimited(readText(run, path));
  const { weights, ...description } = check(v.looseObject({ weights: v.string() }), json);
  recordings.push(recordingFor(join(dirname(path), weights)));
  if (!hasExtension(weights, "onnx"))
    return {
      path,
      recordings,
      model: readDescribedModel(json, (name) => readWeights(run, beside(run, path, name), path)),
    };
  const onnx = blame(weights, () => openOnnx(run, beside(run, path, weights), path));
  return { path, recordings, onnx, descriptions: [description] };
}

/** Reads the file that an option names: ours, a JSON description, or ONNX with any inline choices. */
export function openModel(run: Run, name: string): OpenedFile {
  const [path, inline] = splitName(run, name);
  const opened = blame(path, () => open(run, path));
  if (!inline) return opened;
  if ("onnx" in opened) return { ...opened, descriptions: [...opened.descriptions, inline] };
  throw new InputError(`${path}: choices after # are for ONNX models only`);
}

/** The recording that lies beside a model, and its file's name. */
export function recordingOf(
  run: Run,
  { path: owner, recordings }: OpenedFile,
): (Recording & { name: string }) | undefined {
  const path = recordings.find((one) => inputExists(run, one));
  return path === undefined
    ? undefined
    : { ...readJson(run, path, readRecording, owner), name: basename(path) };
}

/** The model in an opened file. */
export const modelOf = (opened: OpenedFile, use?: Use, recording?: Recording): AnyModel =>
  "model" in opened
    ? opened.model
    : onnxModel(opened.onnx, opened.descriptions, { use, recorded: recording?.output });

/** Compares a model with a recording. Throws `FailedCheck` if they differ, with the likely causes. */
export function checkedParity(
  model: AnyModel,
  recording: Recording & { name: string },
  backend?: Backend,
): Parity {
  return blame(`parity with ${recording.name} fails`, () => {
    const parity = parityOf(model, recording, backend);
    const { failures, rows, compared, largestGap } = parity;
    if (failures === 0) return parity;
    const gap = largestGap === undefined ? "" : `, by up to ${largestGap.toPrecision(2)}`;
    throw new FailedCheck(
      `the ${compared} differ in ${failures} of ${rows} rows${gap}. Likely causes: the model lacks the agent's normalisation, / 255, order of channels or scaling of actions (#output=scaledAction); ` +
        "the wrong tensor or inputs are chosen; or the recording is of other weights",
    );
  });
}

/** The digest of a model. A graph's arrays stand in it by their own digests. */
export function digestOfModel(model: AnyModel): string {
  if (!("graph" in model)) return digestOf(writeModel(model));
  const plain = (_: string, value: unknown) => {
    if (value instanceof Float32Array)
      return digestOf(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    return value instanceof Map ? [...(value as Map<string, unknown>)] : value;
  };
  return digestOf(JSON.stringify(model, plain));
}

/** The model that an option names, checked against any recording beside it. */
export function loadModel(run: Run, name: string, use?: Use): ModelFile {
  const opened = openModel(run, name);
  const { path, recordings } = opened;
  const recording = recordingOf(run, opened);
  return blame(path, () => {
    const model = modelOf(opened, use, recording);
    const parity = recording
      ? checkedParity(model, recording)
      : recordings.length > 0
        ? null
        : undefined;
    return { path, model, digest: digestOfModel(model), parity };
  });
}
