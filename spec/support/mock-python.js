/**
 * Stands in for `python whyrl.py serve gym:NAME`, with a walk on a line that pays its place. NAME
 * says how it misbehaves. It starts a child of its own, and lists the processes in the file `pids`.
 */
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";

const [, command, source] = process.argv.slice(2);
if (command !== "serve") {
  console.log(JSON.stringify(process.argv.slice(2)));
  process.exit(7);
}
const name = source.slice("gym:".length);
const child = spawn("sleep", ["60"], { stdio: "inherit" });
child.unref();
appendFileSync("pids", `${process.ppid} ${process.pid} ${child.pid} `);

const say = (answer) => console.log(`whyrl ${JSON.stringify(answer)}`);
function hang() {
  appendFileSync("hung", "x");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
}

function outcome(path) {
  const [seed, ...moves] = path;
  let place = (Number(seed) % 3) - 1;
  for (const move of moves) {
    if (Math.abs(place) >= 3) return null;
    place += move === 1 ? 1 : -1;
  }
  return [[place], place, Math.abs(place) >= 3, false, {}, null];
}

console.log("A banner, from whatever starts Python");
if (name === "Silent") hang();
if (name === "Unfaithful") say({ error: "another episode", failedCheck: true });
const branching = name === "Replayed" ? "replay" : "copy";
say({
  actions: ["down", "up"],
  kind: "discrete",
  low: [],
  high: [],
  counts: [2],
  masked: false,
  parts: [],
  horizon: 8,
  shape: [1],
  names: ["place"],
  lucky: false,
  hasSuccess: false,
  classic: "",
  branching,
  quick: branching === "copy",
});

// The main thread's Python is the first to be listed. With "InThread", only the others fail.
const isFirst = readFileSync("pids", "utf8").split(" ")[1] === String(process.pid);
const fault = name.endsWith("InThread") ? !isFirst && name.replace("InThread", "") : name;
const paths = [];
let asked = 0;
for await (const line of createInterface(process.stdin)) {
  const earlier = paths.length;
  for (const path of JSON.parse(line))
    paths.push(path[0] >= 0 ? path : [...paths[-1 - path[0]], path[1]]);
  paths.splice(0, earlier);
  const answers = paths.map(outcome);
  if (++asked < 5) say(answers);
  else if (fault === "Hangs") hang();
  else if (fault === "Raises") say({ error: "ValueError: no\u001b[2J fuel" });
  else if (fault === "Garbles") console.log("whyrl [[");
  else if (fault === "Grows") say(answers.map(() => [[1, 2], 0, false, false, {}, null]));
  else if (fault === "Crashes") process.kill(process.pid, "SIGKILL");
  else if (fault === "Dies") {
    writeSync(2, `${"chatter\n".repeat(500)}out of memory\n`);
    process.exit(3);
  } else say(answers);
}
