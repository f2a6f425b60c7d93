/** Runs the built command line again and again, with its modules loaded and compiled only once. */
import { workerData } from "node:worker_threads";

const { main, port, answered } = workerData;
let output;
let runs = 0;

for (const name of ["stdout", "stderr"]) {
  process[name].write = (text) => {
    output[name] += text;
    return true;
  };
}

function answer(status) {
  port.postMessage({ status, ...output });
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

port.on("message", async (words) => {
  output = { stdout: "", stderr: "" };
  process.argv = [process.execPath, "whyrl", ...words];
  process.exitCode = 0;
  try {
    // A new query makes Node run this one module afresh.
    runs += 1;
    await import(`${main}?run=${runs}`);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  process.stdout.removeAllListeners("error");
  process.removeAllListeners("hang");
  answer(process.exitCode);
});

// The caller sleeps until it is answered, so it must hear of a crash too.
process.on("uncaughtException", (error) => {
  console.error(error);
  answer(1);
});
