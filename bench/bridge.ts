/** A step through the bridge, against a bare one in Gymnasium. Both play at random, and take turns. */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { finish, play, playMany, Random, uniformPolicy } from "whyrl";
import { loadWorld } from "whyrl/node";
import { python } from "../app/gym/python.ts";
import { median, type Row, seconds } from "./section.ts";

/** Episodes in a round, for about half a second. */
const EPISODES = { "CartPole-v1": 1024, "Hopper-v5": 128 };
/** The first round makes the environments and warms the compiler, and is not counted. */
const ROUNDS = 8;

export async function bridge(): Promise<Row[]> {
  const script = fileURLToPath(new URL("peers/bare_steps.py", import.meta.url));
  const peer = spawn(python(), [script], { stdio: ["pipe", "pipe", "inherit"] });
  peer.on("error", () => {}).stdin.on("error", () => {});
  const answers = createInterface(peer.stdout)[Symbol.asyncIterator]();
  const rows: Row[] = [];
  try {
    for (const [name, count] of Object.entries(EPISODES)) {
      const began = performance.now();
      const { environment } = await loadWorld(`gym:${name}`);
      const start = (performance.now() - began) / 1000;
      const policy = uniformPolicy(environment);
      const rounds: Record<"bare" | "batched" | "single", number>[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        // Every episode has a new seed, so that no step is a remembered one.
        const random = new Random(round);
        let [together, alone] = [0, 0];
        const batched = seconds(() =>
          finish(
            playMany(environment, policy, { count, random }, (one) => (together += one.length)),
          ),
        );
        const single = seconds(() => {
          for (let i = 0; i < count / 4; i++)
            alone += play(environment, policy, [random.fork("alone").fork(i)])[0].length;
        });
        peer.stdin.write(`${name} ${together}\n`);
        const bare = Number((await answers.next()).value);
        if (round > 0) rounds.push({ bare, batched: batched / together, single: single / alone });
      }
      const usual = (of: (round: (typeof rounds)[0]) => number) => median(rounds.map(of));
      rows.push({
        environment: name,
        "start s": start,
        "bare µs": usual(({ bare }) => 1e6 * bare),
        "playMany µs": usual(({ batched }) => 1e6 * batched),
        "playMany / bare": usual(({ batched, bare }) => batched / bare),
        "unbatched µs": usual(({ single }) => 1e6 * single),
        "unbatched / bare": usual(({ single, bare }) => single / bare),
      });
    }
  } catch (error) {
    console.error(`The bridge is left out: ${(error as Error).message}`);
  } finally {
    peer.kill();
  }
  return rows;
}
