/**
 * A process between whyrl and Python, which inherits its pipes. However whyrl ends, even by `kill -9`,
 * the channel to it closes, and this ends Python and all that it started, even if they hang.
 */
import { spawn } from "node:child_process";
import { send } from "./message.ts";
import { cannotStart, script, python } from "./python.ts";

/** Time for Python to see the end of its input, and to close its environments. */
const GRACE_MS = 500;
/** Time for its last words to arrive, if a child of its own keeps the pipe open. */
const DRAIN_MS = 100;
const KEPT_CHARACTERS = 300;

function giveUp(): void {
  setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
}
process.on("SIGTERM", giveUp);
if (process.connected) process.on("disconnect", giveUp);
else giveUp();

const child = spawn(python(), [script(), "serve", process.argv[2]], {
  stdio: ["inherit", "inherit", "pipe"],
  windowsHide: true,
});
let printed = "";
child.stderr.setEncoding("utf8").on("data", (text: string) => {
  printed = (printed + text).slice(-KEPT_CHARACTERS);
});

/** Answers in Python's place, and ends all. */
function report(ending: string): void {
  const last = printed.trim().split("\n").at(-1);
  try {
    send(1, { error: last ? `${ending}; its last words: ${last}` : ending });
  } finally {
    // This process leads a group of its own, except on Windows, which has none.
    process.kill(process.platform === "win32" ? process.pid : -process.pid, "SIGKILL");
  }
}

child.on("error", (error) => report(cannotStart(error)));
child.on("exit", (code, signal) => {
  const ending = `${python()} ${signal ? `was ended by ${signal}` : `ended with code ${code}`}`;
  child.on("close", () => report(ending));
  setTimeout(report, DRAIN_MS, ending);
});
