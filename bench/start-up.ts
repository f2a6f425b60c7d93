/** How long the command line takes to give an answer that needs little or no work. */
import { spawnSync } from "node:child_process";
import { median, type Row, seconds } from "./section.ts";
import { MAIN } from "./whole-command.ts";

const LINES = ["--version", "--help", "audit --help", "audti", "evaluate --count 1"];
const ROUNDS = 15;

const timed = (words: string[]) =>
  median(Array.from({ length: ROUNDS }, () => seconds(() => spawnSync(process.execPath, words))));

export const startUp = (): Row[] => [
  { command: "Node alone", seconds: timed(["--eval", "0"]) },
  ...LINES.map((line) => ({ command: line, seconds: timed([MAIN, ...line.split(" ")]) })),
];
