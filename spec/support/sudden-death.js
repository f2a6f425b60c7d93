/**
 * Loaded before the command line. A checkpoint is due at every round, and the process gets SIGKILL
 * when it has written half of the file that DIE_AT names, such as "checkpoint.safetensors 2": its second.
 */
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const [name, count] = process.env.DIE_AT.split(" ");
const { renameSync } = fs;
let [clock, written] = [Date.now(), 0];

Date.now = () => (clock += 60_000);
fs.renameSync = (from, to) => {
  if (to.endsWith(name) && ++written === Number(count)) {
    // A file that is only being moved into place is whole.
    if (from.endsWith(".partial")) fs.truncateSync(from, fs.statSync(from).size >> 1);
    process.kill(process.pid, "SIGKILL");
  }
  renameSync(from, to);
};
syncBuiltinESMExports();
