/** `whyrl python`: runs whyrl.py with the user's Python. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { InputError } from "../../lib/errors.ts";
import { cannotStart, script, python } from "../gym/python.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function runPython(words: string[]): Promise<void> {
  const child = spawn(python(), [script(), ...(words.length > 0 ? words : ["--help"])], {
    stdio: "inherit",
  });
  // A terminal sends Ctrl-C to both processes, and a second one would cut a script's clean-up short.
  const pass = (signal: NodeJS.Signals) =>
    (signal === "SIGINT" && process.stdin.isTTY) || child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, pass);
  const [code, signal] = (await once(child, "exit")
    .catch((error: Error) => {
      throw new InputError(cannotStart(error));
    })
    .finally(() => SIGNALS.forEach((signal) => process.off(signal, pass)))) as [number, string?];
  if (signal && SIGNALS.some((own) => own === signal)) process.kill(process.pid, signal);
  else if (signal) throw new InputError(`${python()} was ended by ${signal}`);
  else process.exitCode = code;
}
