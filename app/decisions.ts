/** Where `whyrl rules` gets its rows, from a log or from play, and which of them it holds out. */
import { decisionsOf, playSteps } from "../eval/played.ts";
import { episodeOf, type Evaluation, sumUp } from "../eval/returns.ts";
import type { Policy, Work } from "../lib/contracts.ts";
import { blame, InputError } from "../lib/errors.ts";
import { range } from "../lib/numbers.ts";
import { Random } from "../lib/random.ts";
import { counted } from "../lib/words.ts";
import { printLabel } from "../rules/print.ts";
import { type Decisions, selectDecisions } from "../rules/stages.ts";
import { type Column, MISSING } from "../rules/table.ts";
import { columnNamed, namesOf } from "./logs/names.ts";
import { type BytesOf, type LogOptions, readLog } from "./logs/read.ts";
import { episodesOf, type RoleOptions, type Roles, rolesIn } from "./logs/roles.ts";
import type { AnyWorld } from "./load/worlds.ts";

/** Decisions, and where each came from, in words. */
export interface Sourced extends Decisions {
  readonly placeOf: (row: number) => string;
  /** For decisions in play: the state, which is found by playing its episode again. */
  readonly stateAt?: (row: number) => unknown;
}

/** Rows to fit, rows to test on if there are any, and what a reader should know of them. */
export interface Split {
  readonly train: Sourced;
  readonly test?: Sourced;
  readonly notices: readonly string[];
}

/** One episode in this many is held out. */
const TEST_EVERY = 5;

/** Holds out a fifth of the groups, drawn at random. `groups` numbers each row's, from 0. */
function holdOut(all: Sourced, groups: Int32Array, unit: string, seed: number): Split {
  // Ordered by first appearance, so that what the episodes are called changes nothing.
  const order = new Random(seed).fork("hold out").shuffled([...new Set(groups)]);
  if (order.length < 2)
    return { train: all, notices: [`There is only one ${unit}, so nothing is held out.`] };
  const held = new Set(order.slice(0, Math.ceil(order.length / TEST_EVERY)));
  const [train, test] = [false, true].map((isHeld): Sourced => {
    const rows = groups.map((_, i) => i).filter((i) => held.has(groups[i]) === isHeld);
    const { placeOf, stateAt } = all;
    return {
      ...selectDecisions(all, rows),
      placeOf: (row) => placeOf(rows[row]),
      stateAt: stateAt && ((row) => stateAt(rows[row])),
    };
  });
  return { train, test, notices: [`Held out ${held.size} of ${counted(order.length, unit)}.`] };
}

/** The decisions of a policy in `count` episodes, and how well it played them. */
export function* playedDecisions(
  world: AnyWorld,
  policy: Policy<unknown>,
  { count, seed, repeats }: { count: number; seed: number; repeats?: boolean },
): Work<Split & { readonly played: Evaluation }> {
  if (Object.keys(world.features.kinds).length === 0)
    throw new InputError(
      `${world.name} has no features for rules to ask about; an image needs a world module with \`features\``,
    );
  const { steps: all, outcomes } = yield* playSteps(world, policy, { count, seed });
  const steps = repeats ? all : all.filter((step) => !step.repeats);
  const placeOf = (row: number) => `episode ${steps[row].episode}, step ${steps[row].step}`;
  const episodes = Int32Array.from(steps, ({ episode }) => episode);
  const stateAt = (row: number) =>
    episodeOf(world, policy, steps[row].episode, seed)[steps[row].step].state;
  const split = holdOut({ ...decisionsOf(steps), placeOf, stateAt }, episodes, "episode", seed);
  const skipped = `Of ${all.length} steps, ${all.length - steps.length} repeat an earlier state and action of their episode; --repeats counts them too.`;
  const notices = [...(steps.length < all.length ? [skipped] : []), ...split.notices];
  return { ...split, notices, played: sumUp(outcomes) };
}

/** How to read a log, what its columns are, and which rows to hold out. */
export interface LogRoles extends LogOptions, RoleOptions {
  readonly test?: string;
  readonly seed: number;
}

const FEATURES_SHOWN = 100;

function rolesAsText({ target, features, episode, endings }: Roles): string {
  const more = features.length - FEATURES_SHOWN;
  const shown = [
    ...namesOf(features.slice(0, FEATURES_SHOWN)),
    ...(more > 0 ? [`${more} more`] : []),
  ];
  const marks = namesOf(episode ? [episode] : endings).join(", ");
  return `Target: ${printLabel(target.name)}. Features: ${shown.join(", ")}.${marks && ` Episodes: by ${marks}.`}`;
}

/** The decisions in a log. With a test log, all of the first is fitted. */
export function loggedDecisions(
  path: string,
  bytesOf: BytesOf,
  options: LogRoles,
  chooseRoles = rolesIn,
): Split {
  const log = readLog(path, bytesOf, options);
  const roles = blame(path, () => chooseRoles(log.table, options));
  const { target, episode, features } = roles;
  const filled = ({ lineOf }: typeof log, { name, codes }: Column) => {
    const gap = codes.indexOf(MISSING);
    if (gap >= 0) throw new InputError(`line ${lineOf(gap)} has no ${printLabel(name)}`);
  };
  const decisionsIn = (read: typeof log): Sourced => {
    const { table, lineOf } = read;
    const [actions, ...columns] = [target, ...features].map(({ name }) => columnNamed(table, name));
    filled(read, actions);
    return {
      features: { rows: table.rows, columns },
      actions,
      placeOf: (row) => `line ${lineOf(row)}`,
    };
  };
  const all = blame(path, () => decisionsIn(log));
  const notices = log.notices.map((notice) => `${path}: ${notice}`);
  notices.push(rolesAsText(roles), ...roles.notices);

  if (options.test !== undefined) {
    const other = readLog(options.test, bytesOf, options, log.table);
    return {
      train: all,
      test: blame(options.test, () => decisionsIn(other)),
      notices: [...notices, ...other.notices.map((notice) => `${options.test}: ${notice}`)],
    };
  }
  if (episode) blame(path, () => filled(log, episode));
  const episodes = episodesOf(roles);
  if (!episodes)
    notices.push("No column marks episodes, so each row counts as one; --episode can name one.");
  const split = holdOut(
    all,
    episodes ?? Int32Array.from(range(log.table.rows)),
    episodes ? "episode" : "row",
    options.seed,
  );
  return { ...split, notices: [...notices, ...split.notices] };
}
