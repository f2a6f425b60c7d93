/** The options that every command takes, and parsers for options' values. */
import { availableParallelism } from "node:os";
import { Command as Commander, InvalidArgumentError, Option } from "commander";
import { InputError } from "../../lib/errors.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import type { Invocation, Run } from "../run.ts";
import { QUOTED } from "./quoted.ts";

/** An option whose value may name an input file. A manifest points it at the folder's copy. */
export class FileOption extends Option {}

/** A command that carries its run, and records its options as they are typed. */
export class Command extends Commander {
  readonly run: Run;
  private typed: Invocation["options"][number][] = [];

  constructor(run: Run, name?: string) {
    super(name);
    this.run = run;
  }

  override createCommand(name?: string): Command {
    return new Command(this.run, name);
  }

  override addOption(option: Option): this {
    const [name, isFile, help] = [option.name(), option instanceof FileOption, option.description];
    // A manifest may name a file and then another in its place, so that the first is never read.
    const replaces = isFile && !option.variadic && !option.parseArg;
    this.on(`option:${name}`, (value?: string) => {
      if (replaces)
        this.typed = this.typed.filter((one) => one.name !== name || one.value === value);
      this.typed.push({ name, value, isFile, help });
    });
    return super.addOption(option);
  }

  fileOption(flags: string, description: string, usual?: string): this {
    return this.addOption(new FileOption(flags, description).default(usual));
  }

  /** Gives the run what the common options ask for. */
  async begin(): Promise<void> {
    const { env, backend, seed, seeds } = this.opts<CommonOptions & { seeds?: number[] }>();
    const command = this.parent?.parent ? `${this.parent.name()} ${this.name()}` : this.name();
    const invocation = { command, arguments: this.args, options: this.typed, seed: seeds ?? seed };
    const { openWorld } = await import("../load/worlds.ts");
    await openWorld(Object.assign(this.run, { invocation, backend }), env);
  }
}

/** An action whose module loads once the command line is known to be right, and asks for no help. */
export const lazy =
  <Given extends unknown[]>(load: () => Promise<(...given: Given) => void | Promise<void>>) =>
  async (...given: Given): Promise<void> =>
    (await load())(...given);

/** What `commandWithOptions` gives every action. */
export interface CommonOptions {
  readonly env?: string;
  readonly seed: number;
  readonly json?: boolean;
  readonly out?: string;
  readonly force?: boolean;
  readonly backend?: Backend["name"];
  readonly threads: number;
}

/** A parser of whole numbers, which may be written as 1500000 or 1.5e6. */
export const whole =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const value = text.trim() === "" ? NaN : Number(text);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    const span =
      most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of at least ${least}`;
    throw new InvalidArgumentError(`Expected a whole number ${span}.`);
  };

/** A parser of finite numbers. */
export const real =
  (least = -Infinity, most = Infinity) =>
  (text: string): number => {
    const value = text.trim() === "" ? NaN : Number(text);
    if (Number.isFinite(value) && value >= least && value <= most) return value;
    const above = least > -Infinity ? ` of at least ${least}` : "";
    const span = most < Infinity ? ` from ${least} to ${most}` : above;
    throw new InvalidArgumentError(`Expected a number${span}, such as 0.001.`);
  };

/** Parses `a,b,c`. An option that is given twice adds to its list. */
export const list = (text: string, earlier: readonly string[] = []): string[] => [
  ...earlier,
  ...text.split(",").map((item) => item.trim()),
];

/** A parser of lists of known words, which it puts in the known order. */
export const someOf =
  (known: readonly string[]) =>
  (text: string, earlier?: readonly string[]): string[] => {
    const items = list(text, earlier);
    if (items.every((item) => known.includes(item)))
      return known.filter((word) => items.includes(word));
    throw new InvalidArgumentError(`Expected some of ${known.join(", ")}.`);
  };

/** Parses `name=value,name=value`. A value that reads as a number becomes one. */
export function assignments(text: string, earlier: object = {}): object {
  const pairs = text.split(",").map((part): [string, string | number] => {
    const [, name, value] = /^\s*([^=\s]+)\s*=\s*([^=\s]+)\s*$/.exec(part) ?? [];
    if (!name) throw new InvalidArgumentError(`Expected name=value, not "${part}".`);
    return [name, Number.isNaN(Number(value)) ? value : Number(value)];
  });
  const all = [...Object.entries(earlier), ...pairs];
  const twice = all.find(([name], i) => all.findIndex(([other]) => other === name) !== i);
  if (twice) throw new InvalidArgumentError(`"${twice[0]}" is given twice.`);
  return Object.fromEntries(all);
}

/** `--backend`, which changes no result. */
export const backendOption = (): Option =>
  new Option("--backend <name>", "(default: simd, where it compiles)").choices(["plain", "simd"]);

/** A subcommand with the options that all share. */
export function commandWithOptions(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .hook("preAction", (command) => (command as Command).begin())
    .optionsGroup("Common options:")
    .fileOption(
      "--env <world>",
      `${QUOTED.worlds.join(", ")}, ./FILE.mjs or gym:ID (default: the model's)`,
    )
    .option("--seed <n>", "the same seed gives the same bits", whole(0), 0)
    .option("--json", "print one JSON document, with a digest of the result")
    .option("--out <dir>", "write the results into this folder")
    .option(
      "--force",
      "replace this command's earlier results in --out, once the new ones are complete",
    )
    .addOption(backendOption())
    .option(
      "--threads <n>",
      "the most threads to use; the result is the same",
      whole(1, 256),
      Math.min(availableParallelism(), 8),
    )
    .optionsGroup("Options:");
}

/** `--preset`, which chooses between quick settings and the papers' own. */
export const presetOption = (): Option =>
  new Option("--preset <name>", "hyperparameters").choices(["default", "paper"]).default("default");

/** `--patch`, which changes the reward. */
export const patchOption = (): Option =>
  new FileOption("--patch <file>", "changes to the reward, such as the patch.txt of a repair");

/** `--weights`, which is a list or the name of a file. */
export const weightsOption = (): FileOption =>
  new FileOption(
    "--weights <list>",
    `a .json file, or such as diversity=0; of ${QUOTED.criteria.join(", ")}`,
  ).argParser((text, earlier: string | object | undefined) =>
    /\.json$/i.test(text) ? text : assignments(text, typeof earlier === "object" ? earlier : {}),
  );

/** Names again a Python function that a folder's run used. */
export const functionOption = (name: "reward" | "against"): Option =>
  new Option(
    `--${name} <function>`,
    `the run's --${name} py:MODULE:NAME, which runs only if it is named here`,
  );

/** Refuses an option whose second value would discard its first. Lists add up, and so pass. */
export function refuseOverrides(command: Commander): void {
  const earlier = new Map<string, unknown[]>();
  for (const option of command.options) {
    const name = option.attributeName();
    command.on(`option:${option.name()}`, () => {
      const value: unknown = command.getOptionValue(name);
      const items: unknown[] = value instanceof Object ? Object.values(value) : [value];
      if (earlier.get(name)?.some((item) => !items.includes(item)))
        throw new InputError(`${option.long} is given twice, with different values; give it once`);
      earlier.set(name, items);
    });
  }
  command.commands.forEach(refuseOverrides);
}

/** Refuses any of these options that the user gave, since it would do nothing. */
export function refuseOptions(command: Command, names: readonly string[], why: string): void {
  const given = (name: string) =>
    names.includes(name) && command.getOptionValueSource(name) === "cli";
  const stray = command.options.find((option) => given(option.attributeName()));
  if (stray) throw new InputError(`${stray.long} ${why}`);
}
