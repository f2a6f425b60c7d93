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
import { type Column, MISSING, type Table } from "../rules/table.ts";
import { columnNamed, columnsNamed, findColumn } from "./logs/names.ts";
import { type BytesOf, type LogOptions, readLog } from "./logs/read.ts";
import type { AnyWorld } from "./worlds.ts";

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

/** Which columns of a log are what. */
export interface LogRoles extends LogOptions {
  readonly target?: string;
  readonly episode?: string;
  readonly features?: readonly string[];
  readonly ignore?: readonly string[];
  readonly test?: string;
  readonly seed: number;
}

const EPISODE = /^(episode|ep|trajectory|traj|rollout)[ _.-]?(id|index|idx|number|num|no)?$/i;
const ENDING = /^(is_)?(dones?|terminals?|terminated|truncated)$/i;
/** What follows from an action gives it away, and is not known when the action is chosen. */
const CONSEQUENCE =
  /^((next|new)[ _.]|next(obs|state)|(rew|rewards?|logits|log_?probs?|q_?values|.*[ _.]next)($|[.[]))/i;

/** Whether a column is another form of the target, as `action_name` is of `action`. */
const restates = (column: Column, target: Column): boolean =>
  /^[ _.[]/.test(column.name.slice(target.name.length)) &&
  column.name.toLowerCase().startsWith(target.name.toLowerCase());

/** Each row's episode, by a column that names it or by those that mark its end. */
function episodesOf(table: Table, named: Column | undefined, endings: readonly Column[]) {
  if (named) return named.codes;
  const ends = endings.map(({ values }) =>
    values.map((value) => /^(1|true|yes)$/i.test(String(value))),
  );
  let episode = 0;
  const episodes = new Int32Array(table.rows).map((_, i) =>
    endings.some(({ codes }, k) => ends[k][codes[i]]) ? episode++ : episode,
  );
  return episode > 0 ? episodes : undefined;
}

function rolesIn(table: Table, roles: LogRoles) {
  const usual = findColumn(table, "action") ?? findColumn(table, "label");
  if (roles.target === undefined && !usual)
    throw new InputError("name the column of actions with --target");
  const target = columnNamed(table, roles.target ?? usual?.name ?? "");
  const others = table.columns.filter((column) => column !== target);
  const episode =
    roles.episode === undefined
      ? others.find(({ name }) => EPISODE.test(name))
      : columnNamed(table, roles.episode);
  const endings = others.filter(({ name }) => ENDING.test(name));
  const ignored = columnsNamed(table, roles.ignore);
  const suspects = others.filter(
    (column) =>
      endings.includes(column) || CONSEQUENCE.test(column.name) || restates(column, target),
  );
  const wanted = roles.features && columnsNamed(table, roles.features);
  const features = others.filter(
    (column) =>
      !ignored.includes(column) &&
      (wanted?.includes(column) ?? (column !== episode && !suspects.includes(column))),
  );
  if (features.length === 0) throw new InputError("no column is left to serve as a feature");
  return { target, episode, endings, features, leftOut: wanted ? [] : suspects };
}

/** The decisions in a log. With a test log, all of the first is fitted. */
export function loggedDecisions(path: string, bytesOf: BytesOf, roles: LogRoles): Split {
  const log = readLog(path, bytesOf, roles);
  const { target, episode, endings, features, leftOut } = blame(path, () =>
    rolesIn(log.table, roles),
  );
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
  if (leftOut.length > 0) {
    const names = leftOut.map(({ name }) => printLabel(name)).join(", ");
    notices.push(`Left out what follows from the action: ${names}. --features can name them.`);
  }

  if (roles.test !== undefined) {
    const other = readLog(roles.test, bytesOf, roles, log.table);
    return {
      train: all,
      test: blame(roles.test, () => decisionsIn(other)),
      notices: [...notices, ...other.notices.map((notice) => `${roles.test}: ${notice}`)],
    };
  }
  if (episode) blame(path, () => filled(log, episode));
  const episodes = episodesOf(log.table, episode, endings);
  if (!episodes)
    notices.push("No column marks episodes, so each row counts as one; --episode can name one.");
  const split = holdOut(
    all,
    episodes ?? Int32Array.from(range(log.table.rows)),
    episodes ? "episode" : "row",
    roles.seed,
  );
  return { ...split, notices: [...notices, ...split.notices] };
}
