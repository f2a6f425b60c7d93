/**
 * A process between whyrl and Python. However whyrl ends, even by `kill -9`, the channel to it
 * closes, and this ends Python and all that it started, even if they hang.
 */
import { spawn } from "node:child_process";
import { cannotStart, script, python } from "./python.ts";

/** Time for Python to see the end of its input, and to close its environments. */
const GRACE_MS = 500;

const child = spawn(python(), [script(), "serve", process.argv[2]], {
  stdio: "inherit",
  windowsHide: true,
});

function endAll(): void {
  child.kill("SIGKILL");
  // This process leads a group of its own, except on Windows, which has none.
  process.kill(process.platform === "win32" ? process.pid : -process.pid, "SIGKILL");
}

const report = (ending: string) => process.send?.(ending, endAll);
child.on("error", (error) => report(cannotStart(error)));
child.on("exit", (code, signal) =>
  report(`${python()} ${signal ? `was ended by ${signal}` : `ended with code ${code}`}`),
);

function giveUp(): void {
  setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
}
if (process.connected) process.on("disconnect", giveUp);
else giveUp();
