/** The entry of each thread in the pool. A thread serves one run, so it opens each world only once. */
import { newRun } from "../run.ts";
import { type Order, runJob } from "./job.ts";

const { worlds } = newRun();

export default (order: Order) => runJob({ ...order.run, worlds }, order);
