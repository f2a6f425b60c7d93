/** The size that cross-validation chooses, beside a cross-validated tree's on the same splits. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as whyrl from "whyrl";
import { sizeOfRules } from "../eval/summary/rules.ts";
import { mean, range, standardDeviation, sum } from "../lib/numbers.ts";
import { Random } from "../lib/random.ts";
import { KINDS, type Sample } from "./noisy-tables.ts";
import { PYTHON } from "./runner.ts";
import type { Row } from "./section.ts";

interface Split {
  readonly train: Sample[];
  readonly test: Sample[];
}

/** How many splits each reference table gets. The smaller its test set, the more it needs. */
const SPLITS = { "tic-tac-toe": 10, banknote: 10, wdbc: 20, mushroom: 2, adult: 2 };
const GENERATED = { tables: 20, testRows: 4000 };

/** The method was developed on other seeds. */
const SEED = 2027;

/** Random splits of a reference table, with a fifth held out. */
function splitsOf(csv: string, count: number, random: Random): Split[] {
  const [names, ...lines] = csv
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const isNumeric = names.map((_, j) => lines.every((cells) => !Number.isNaN(Number(cells[j]))));
  const rows = lines.map((cells) =>
    Object.fromEntries(
      cells.map((cell, j) => [
        names[j] === "label" ? "action" : names[j],
        isNumeric[j] ? Number(cell) : cell,
      ]),
    ),
  );
  return range(count).map(() => {
    const [order, held] = [random.shuffled(rows), Math.round(rows.length / 5)];
    return { train: order.slice(held), test: order.slice(0, held) };
  });
}

/** By the peers' Python, or else by `WHYRL_PYTHON`. With neither, the tree is left out. */
function treesOn(splits: readonly Split[]): Record<string, number>[] | undefined {
  const python = existsSync(PYTHON) ? PYTHON : process.env.WHYRL_PYTHON;
  if (!python) return undefined;
  const script = join(import.meta.dirname, "peers/pruned_tree.py");
  const input = JSON.stringify(splits);
  return JSON.parse(execFileSync(python, [script], { input, encoding: "utf8" })) as Record<
    string,
    number
  >[];
}

/** Times are CPU seconds of the whole library call, on a table that is already in memory. */
function rulesOn({ train, test }: Split, options: whyrl.LogSummaryOptions) {
  const [log, held] = [train, test].map((rows) => ({ table: whyrl.tableOf(rows) }));
  const features = Object.keys(train[0]).filter((name) => name !== "action");
  const began = process.cpuUsage();
  const summary = whyrl.finish(whyrl.summariseLog({ log, test: held }, { features, ...options }));
  const seconds = process.cpuUsage(began).user / 1e6;
  return { accuracy: summary.test!.accuracy, ...sizeOfRules(summary.artifacts.rules), seconds };
}

function compared(table: string, splits: readonly Split[], truth?: number): Row {
  const one = splits.map((split) => rulesOn(split, { lambda0: 0.001, lambda1: 0.001 }));
  const [ours, trees] = [splits.map((split) => rulesOn(split, {})), treesOn(splits)];
  const meanOf = (all: Record<string, number>[], name: string) =>
    mean(all.map((each) => each[name]));
  const leads = trees?.map((tree, i) => 100 * (ours[i].accuracy - tree.accuracy));
  const isRecovered = ({ conditions }: (typeof ours)[0]) =>
    conditions <= 2 * truth! && conditions >= Math.min(1, truth!);
  return {
    table,
    splits: splits.length,
    "accuracy, %": 100 * meanOf(ours, "accuracy"),
    "tree's": trees && 100 * meanOf(trees, "accuracy"),
    "lead, in points": leads && mean(leads),
    "its standard error": leads && standardDeviation(leads) / Math.sqrt(leads.length - 1),
    conditions: meanOf(ours, "conditions"),
    "tree's, as rules": trees && meanOf(trees, "conditions"),
    "tree's splits": trees && meanOf(trees, "splits"),
    "truth's": truth,
    "within twice the truth": truth === undefined ? undefined : ours.filter(isRecovered).length,
    "one fit's accuracy": 100 * meanOf(one, "accuracy"),
    "one fit's conditions": meanOf(one, "conditions"),
    seconds: meanOf(ours, "seconds"),
    "times one fit":
      sum(ours.map(({ seconds }) => seconds)) / sum(one.map(({ seconds }) => seconds)),
  };
}

/** On the reference tables. */
export function size(reference: string): Row[] {
  const folder = join(reference, "tables");
  if (!existsSync(folder)) return [{ skipped: `${folder} is absent` }];
  return Object.entries(SPLITS).map(([name, count]) => {
    const csv = readFileSync(join(folder, `${name}.csv`), "utf8");
    return compared(name, splitsOf(csv, count, new Random(SEED).fork(name)));
  });
}

/** On generated tables, each with its own truth and its own test rows. */
export const noisySize = (): Row[] =>
  Object.entries(KINDS).map(([name, { rows, conditions, truth }]) => {
    const splits = range(GENERATED.tables).map((i) => {
      const draw = truth(new Random(SEED).fork(name).fork(i));
      return { train: range(rows).map(draw), test: range(GENERATED.testRows).map(draw) };
    });
    return compared(name, splits, conditions);
  });
