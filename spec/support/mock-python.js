/**
 * Stands in for `python whyrl.py serve gym:NAME`, with a walk on a line that pays its place. NAME
 * says how it misbehaves. It starts a child of its own, and lists the processes in the file `pids`.
 */
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, writeSync } from "node:fs";
import { receiver, send } from "../../dist/app/gym/message.js";

const [, command, source] = process.argv.slice(2);
if (command !== "serve") {
  console.log(JSON.stringify(process.argv.slice(2)));
  process.exit(7);
}
const name = source.slice("gym:".length);
const child = spawn("sleep", ["60"], { stdio: "inherit" });
child.unref();
appendFileSync("pids", `${process.ppid} ${process.pid} ${child.pid} `);

const receive = receiver(0);
function hang() {
  appendFileSync("hung", "x");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
}

writeSync(1, "A banner, from whatever starts Python\n");
if (receive().json === "frames") {
  send(1);
  receive();
  if (name === "CameraHangs") hang();
  if (name === "CameraCrashes") process.kill(process.pid, "SIGKILL");
  const picture =
    name === "CameraLies" ? "https://example.com/a.png" : "data:image/png;base64,AA==";
  do send(1, picture);
  while (receive());
  process.exit();
}
if (name === "Silent") hang();
if (name === "Unfaithful") send(1, { error: "another episode", failedCheck: true });
send(1, {
  actions: ["down", "up"],
  kind: "discrete",
  low: [],
  high: [],
  counts: [2],
  masked: false,
  horizon: 8,
  shape: [1],
  names: ["place"],
  parts: [],
  branching: "copy",
  lucky: false,
  hasSuccess: false,
  renders: name.startsWith("Camera"),
  classic: "",
});

/** The place in each numbered state. */
const places = [];
let count = 0;

function outcomes(moves) {
  const rows = [];
  for (let at = 0; at < moves.length; at += 16) {
    const [from, value] = [places[moves.readUInt32LE(at)], moves.readDoubleLE(at + 8)];
    const place = moves[at + 4] === 0 ? (value % 3) - 1 : from + 2 * value - 1;
    places[count++ % 2 ** 18] = place;
    const row = Buffer.from(Float64Array.of(place, 0, place).buffer);
    row[8] = Number(Math.abs(place) >= 3);
    if (moves[at + 5]) rows.push(row);
  }
  return Buffer.concat(rows);
}

// The main thread's Python is the first to be listed. With "InThread", only the others fail.
const isFirst = readFileSync("pids", "utf8").split(" ")[1] === String(process.pid);
const fault = name.endsWith("InThread") ? !isFirst && name.replace("InThread", "") : name;
for (let request, asked = 1; (request = receive()); asked++) {
  const rows = outcomes(request.rows);
  if (asked < 5) send(1, undefined, rows);
  else if (fault === "Hangs") hang();
  else if (fault === "Raises") send(1, { error: "ValueError: no\u001b[2J fuel" });
  else if (fault === "Garbles") writeSync(1, "\nwhyrl\0\n\0\0\0\0\x02\0\0\0[[");
  else if (fault === "Grows") send(1, undefined, Buffer.concat([rows, rows]));
  else if (fault === "Overflows") send(1, undefined, rows.fill(0xff));
  else if (fault === "Crashes") process.kill(process.pid, "SIGKILL");
  else if (fault === "Dies") {
    writeSync(2, `${"chatter\n".repeat(500)}out of memory\n`);
    process.exit(3);
  } else send(1, undefined, rows);
}
