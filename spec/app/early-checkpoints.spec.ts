/** The first rounds of the runs that made the shipped models (docs/results.md). */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { airl, ppo, rainbow } from "../../app/threads/learners.ts";
import { CHECKPOINT, loadChecksummed } from "../../app/runs/checksummed.ts";
import { file, folder } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";
import { newProvenance, newRun } from "../../app/run.ts";
import { chmodSync, statSync } from "node:fs";

/** Of the run's contents, so that a new file format leaves it as it is. */
function digestOfRun(run) {
  const hash = createHash("sha256");
  const json = JSON.stringify(run, (_, part) =>
    part instanceof Float32Array ? void hash.update(part) : part,
  );
  return hash.update(json).digest("hex");
}

// If one of these changes, the recorded command no longer makes the shipped model: train it again.
const EARLY = [
  { job: ppo, digest: "b9a014d24e21b738bc8e6e411773af094e4af571f79168651b65fd1962e337c7" },
  { job: airl, digest: "ebd06036a0d64e2b3fdae00c24964edcbe1ec172b04edc3005da6c7fd58fbb30" },
  { job: rainbow, digest: "38a39fda7f4f9950d9c625216c29a103dd89d9d8ef4f8455e1c59aab80b1d121" },
];

for (const { job, digest } of EARLY) {
  test(`train ${job.name} --seed 1 begins with the bits that it always had`, async () => {
    const out = join(folder, job.name);
    let updates = 0;
    // Leaving the loop stops the job, which then saves as it does on Ctrl-C.
    const options = { preset: "default", seed: 1, threads: 1, count: 1000, out };
    for await (const report of job(newRun(), options)) {
      if (("policyLoss" in report || Reflect.get(report, "loss")) && ++updates === 2) break;
    }
    assert.equal(digestOfRun(loadChecksummed(newRun(), join(out, CHECKPOINT)).run), digest);
  });
}

test("a paused run's checkpoint is no more open than its inputs", async () => {
  const [guard, out] = [file("guard.txt", "if forward == lava, never forward"), "private"].map(
    (name) => join(folder, name),
  );
  chmodSync(guard, 0o600);
  const umask = process.umask(0o022);
  const options = { env: "lava", encoder: "compact", preset: "default", seed: 1, guard, out };
  const job = rainbow(newRun({ provenance: newProvenance() }), options);
  const { value: first } = await job.next();
  await job.return();
  process.umask(umask);
  assert.ok(first.done < first.total);
  assert.equal(statSync(join(out, CHECKPOINT)).mode & 0o777, 0o600);
});
