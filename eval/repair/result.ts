/** What a repair returns, whether it went by an audit or by comparisons. */
import type { Comparison, Pair } from "../../lib/comparisons.ts";
import type { Model } from "../../nn/model.ts";
import type { Audit } from "../audit/audit.ts";
import type { Agreement } from "../comparisons/correction.ts";
import type { BreakEven } from "./break-even.ts";
import type { Patch } from "./patch.ts";
import type { RepairOutcome } from "./sentences.ts";
import type { Standing } from "./standing.ts";

/** The answers that a repair rests on. */
export interface AnswerFigures {
  readonly count: number;
  readonly simulated: number;
  readonly cannotTell: number;
  /** The pairs that are answered both ways. */
  readonly contradictions: number;
  /** Absent if no answer chooses a side. */
  readonly agreement?: Agreement;
}

/** A repair's result. docs/repair.md describes each key. */
export interface Repair<S, A = number> {
  readonly outcome: RepairOutcome;
  readonly summary: string;
  readonly patch: Patch;
  /** The patch's lines, as text. */
  readonly lines: readonly string[];
  readonly breakEven: readonly BreakEven[];
  readonly before: Standing<S, A>;
  readonly after?: Standing<S, A>;
  /** Whether the fresh policy serves the intent nearly as well as the intended behaviour does. */
  readonly learned?: boolean;
  /** The searches for a new exploit, between the two audits. */
  readonly rounds: number;
  /** With comparisons. docs/comparisons.md describes each key. */
  readonly answers?: AnswerFigures;
  /** What the command writes as files, and leaves out of its JSON. */
  readonly artifacts: {
    readonly patch: string;
    readonly before: Audit<S, A>;
    readonly after?: Audit<S, A>;
    /** What PPO learned from the patched reward. */
    readonly policy?: Model;
    /** With comparisons: all the answers, and the pairs to ask next. */
    readonly comparisons?: readonly Comparison<S, A>[];
    readonly pairs?: readonly Pair<S, A>[];
  };
}
