/** `whyrl playground`: one HTML file in which the library runs live. */
import { resolve } from "node:path";
import type { Command } from "commander";
import { writeWhole } from "../files.ts";
import type { CommonOptions } from "../options.ts";
import { folderFor } from "../output.ts";
import { playgroundPage } from "../playground/document.ts";
import { printable, printableJson } from "../words.ts";

export function addPlayground(program: Command): void {
  program
    .command("playground")
    .description("write one HTML file in which to try the algorithms, offline")
    .option("--out <dir>", "write it into this folder (default: a new one in runs)")
    .option("--force", "write into a folder that holds files already")
    .option("--json", "print one JSON document, with the file's path")
    .action(run);
}

function run(options: CommonOptions): void {
  const path = resolve(folderFor(options, "playground"), "playground.html");
  writeWhole(path, playgroundPage());
  console.log(options.json ? printableJson({ path }) : `The playground is ${printable(path)}`);
}
