/** A process that runs the test files which it is sent, one after another. */
import { register } from "node:module";
import { runDeclared } from "./harness.ts";

register("./built-modules.js", import.meta.url);

async function run(url) {
  // With nothing else to wait for, a test that never settles ends the process.
  process.channel.unref();
  await import(url);
  await runDeclared();
  process.emit("fileDone");
  process.channel.ref();
  process.send({ event: "done" });
}

process.on("message", (url) => void (url === "end" ? process.disconnect() : run(url)));
