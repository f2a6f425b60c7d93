/**
 * What a view of the playground is. To add one:
 *
 * 1. Write its jobs in `jobs/NAME.ts`, and add a line to `JOBS` in `job-table.ts`. A job is a
 *    generator from plain data to plain data. It runs in a worker, where `shipped` in `models.ts`
 *    gives it the models. It can be paused or cancelled only where it yields.
 * 2. Write its page side in `views/NAME.ts`, and add a line to `VIEWS` in `view-table.ts`. It
 *    imports only types from `jobs/`, and calls a job by name through a `Runner`.
 *
 * Draw the controls once and redraw only the results, so that the keyboard's focus stays put.
 * `controls.ts` has the usual controls, and `style.ts` the classes that lay them out. `seed.ts`
 * keeps a seed in the address, `unsaved.ts` asks before work is lost, and `command.ts` shows a command.
 */
import type { Content } from "../page/html.ts";
import type { Runner } from "./runner.ts";

/** What the shell lends to a view. */
export interface Shell {
  /** A new worker, which does one job at a time. */
  readonly runner: () => Runner;
  /** Tells a screen reader what has changed, and leaves the focus alone. */
  readonly announce: (message: string) => void;
}

/** One page of the playground. */
export interface View {
  /** A word or two for its link. */
  readonly name: string;
  readonly title: string;
  /** What a newcomer reads first: the world, how the view works, and what to look for. */
  readonly lesson: Readonly<Record<"world" | "method" | "lookFor", Content>>;
  /** Its own CSS, if it needs any. */
  readonly style?: string;
  /** Fills `root`, when the view is first opened. It keeps its state while another is shown. */
  readonly mount: (root: HTMLElement, shell: Shell) => void;
}
