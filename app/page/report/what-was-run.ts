/** What a reader who was not there must know of a run: its world, its files and its options. */
import { basename } from "node:path";
import type { ModelFile } from "../../load/model-files.ts";
import type { AnyWorld, Invocation, Run } from "../../run.ts";
import { LOCAL_OPTIONS } from "../../runs/folder.ts";
import { aboutWorld } from "../../text/worlds.ts";
import { code, type Content, html } from "../html.ts";

/** What a command worked on. A role that is there but undefined was filled by no file. */
export interface Used {
  readonly world?: AnyWorld;
  readonly reward?: ModelFile;
  readonly policy?: ModelFile;
  readonly expert?: ModelFile;
  /** Of one run among the command's several. */
  readonly seed?: number;
}

/** A row of "What was run". */
export type Fact = readonly [name: Content, value: Content];

const ROLES = { reward: "Reward", policy: "Policy", expert: "Expert" };

/** What an option means, where its help does not stand alone. */
const MEANINGS: Readonly<Record<string, string>> = {
  against: "the reference, which says what was meant",
  at: "counterfactuals start at this step of the episode",
  forbid: "counterfactuals never take these actions",
  greedy: "the policy always takes its likeliest action, instead of drawing one",
  guard: "guardrails, which overrule the policy",
  lambda1: "the complexity penalty for a condition",
  "max-conditions": "the most conditions in a rule",
  "max-rules": "the most rules in a stage",
  only: "counterfactuals of this kind only, as the reward scores them",
  patch: "the reward is changed by this patch",
  ranges: "how many ranges a real-valued action is cut into",
  settings: "settings of the search method",
  weights: "the weights of the criteria that choose a counterfactual",
  "why-not": "counterfactuals start with this action",
  without: "these parts of Rainbow are left out",
};

/** An option's help, without its default and its examples. */
const meaningOf = ({ name, help }: Invocation["options"][number]): string =>
  MEANINGS[name] ?? help.replace(/^or |(^| )\(default.*|, such as.*/g, "");

/** The name of an input file, which is the same when `verify` reads its copy. Other words give nothing. */
function fileNamed({ sandbox, provenance }: Run, word: string): string | undefined {
  const isInput = (path: string) => sandbox?.inputs.includes(path) ?? provenance?.read.has(path);
  // A model's name may end in `#key=value`.
  const path = [word, word.replace(/#[^#]*$/, "")].find(isInput);
  return path && basename(path) + word.slice(path.length);
}

function roleAsText(
  role: keyof typeof ROLES,
  used: Used,
  valueOf: (option: string) => string | undefined,
): Content {
  const [{ world, [role]: file }, given] = [used, valueOf(role)];
  if (file) {
    const name = html`${code(given ?? basename(file.path))}${!given && ", which comes with whyrl"}`;
    return role === "reward" ? html`A learned reward, not the world's own: ${name}` : name;
  }
  if (role !== "reward" && world?.policy) return "The world's own";
  if (role !== "reward")
    return `None was given, so ${valueOf("episodes") ? "only the search's " : ""}actions were drawn at random`;
  if (given === undefined && world?.reward) return "The one that the world's module exports";
  return (given ?? "true") === "true" ? "The world's own" : code(given!);
}

/** The rows of "What was run", from the command line as it was typed. */
export function factsOf(run: Run, used: Used): Fact[] {
  const { arguments: words, options, seed } = run.invocation!;
  const typed = options.map((option) => ({
    ...option,
    value: (option.isFile && fileNamed(run, option.value!)) || option.value,
  }));
  const valueOf = (option: string) => typed.find(({ name }) => name === option)?.value;
  const roles = (Object.keys(ROLES) as (keyof typeof ROLES)[]).filter((role) => role in used);
  const told = [...LOCAL_OPTIONS, ...roles, "env", "seed", "seeds"];
  const settings = typed
    .filter(({ name }) => !told.includes(name))
    .map((option) => {
      const meaning = meaningOf(option);
      const words = `--${option.name} ${option.value ?? ""}`.trim();
      return html`<div>${code(words)}${meaning && `: ${meaning}`}</div>`;
    });
  const files = words.flatMap((word) => fileNamed(run, word) ?? []);
  const seeds = [used.seed ?? seed].flat();
  const facts: (Fact | false | undefined)[] = [
    used.world && ["World", html`<strong>${used.world.name}</strong>. ${aboutWorld(used.world)}`],
    files.length > 0 && ["Input", files.map((file) => html`<div>${code(file)}</div>`)],
    ...roles.map((role): Fact => [
      ROLES[role],
      [roleAsText(role, used, valueOf), role === "reward" && valueOf("patch") && ", with a patch"],
    ]),
    settings.length > 0 && ["Options", settings],
    [seeds.length > 1 ? "Seeds" : "Seed", seeds.join(", ")],
  ];
  return facts.filter((fact) => typeof fact === "object");
}
