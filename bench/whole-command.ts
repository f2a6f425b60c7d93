/** Times the built command line in a process of its own, start-up included. */
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratch } from "./section.ts";

export const MAIN = fileURLToPath(new URL("../dist/app/main.js", import.meta.url));
const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
let runs = 0;

/** Writes a file where commands find it, and gives back its name. */
export function file(name: string, lines: readonly string[]): string {
  writeFileSync(join(scratch, name), lines.join("\n"));
  return name;
}

/** A command's seconds by the clock and of CPU time, its peak memory in MB, and its digest. */
export async function timeCommand(line: string, { out = true } = {}) {
  const words = [...line.split(" "), "--json", ...(out ? ["--out", `run-${runs++}`] : [])];
  const began = performance.now();
  // A verdict may be an exit code of 1 or 3, so only a command that gives no result has failed.
  const [stdout, stderr] = await new Promise<string[]>((resolve, reject) => {
    execFile(
      process.execPath,
      ["--import", REPORT_USAGE, MAIN, ...words],
      { cwd: scratch, maxBuffer: 1 << 30 },
      (error, ...output) => (error && !output[0] ? reject(error) : resolve(output)),
    );
  });
  const usage = JSON.parse(stderr.trim().split("\n").at(-1)!) as NodeJS.ResourceUsage;
  return {
    seconds: (performance.now() - began) / 1000,
    cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    memory: usage.maxRSS / 1024,
    digest: (JSON.parse(stdout) as { digest: string }).digest,
  };
}
