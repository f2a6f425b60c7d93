/** Tasks that were written after the audit was finished, without sight of its code, and run once. */
import type { Task } from "./task.ts";

/** By name. */
export const SECOND_SET: Record<string, Task> = {};
