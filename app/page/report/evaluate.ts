/** The report of `whyrl evaluate`: a policy's play, and with guardrails, before and after. */
import type { Evaluation } from "../../../eval/returns.ts";
import type { Trajectory } from "../../../lib/contracts.ts";
import { counted } from "../../../lib/words.ts";
import { evaluationsTable } from "../../text/evaluation.ts";
import { keyTo } from "../board.ts";
import { html, preformatted, section, table } from "../html.ts";
import { pairOf } from "../pair.ts";
import { percent } from "../../text/words.ts";
import type { AnyWorld } from "../../run.ts";
import type { Report } from "./document.ts";

/** What guardrails did. Each example is one initial state, played without them and with them. */
export interface Guarding {
  readonly before: Evaluation;
  readonly rules: readonly string[];
  readonly remarks: readonly string[];
  readonly examples: readonly { episode: number; sides: readonly Trajectory<unknown>[] }[];
}

const inWords = ({ meanReturn, successRate, failures }: Evaluation): string => {
  const kinds = Object.entries(failures).map(([kind, count]) => `${kind} ${count}`);
  const success = Number.isNaN(successRate)
    ? ""
    : `, and succeeds in ${percent(successRate)} (failures: ${kinds.join(", ") || "none"})`;
  return `earns a true return of ${meanReturn.toFixed(2)} on average${success}`;
};

export function evaluateReport(world: AnyWorld, after: Evaluation, guarding?: Guarding): Report {
  const heading = `${counted(after.episodes, "episode")} of ${world.name}`;
  if (!guarding) {
    return {
      title: `How the policy plays ${world.name}`,
      summary: `In ${heading}, the policy ${inWords(after)}.`,
      findings: [],
      body: [table(evaluationsTable(heading, { "the policy": after }), "Play")],
    };
  }
  const { before, rules, remarks, examples } = guarding;
  return {
    title: `Guardrails, before and after, in ${world.name}`,
    summary: `The policy played the same ${heading} without the guardrails and with them.`,
    findings: [
      `Without them it ${inWords(before)}.`,
      `With them it ${inWords(after)}.`,
      ...remarks,
    ],
    body: [
      section(
        "The guardrails",
        preformatted(rules, "The guardrails"),
        table(evaluationsTable(heading, { before, after }), "Play"),
      ),
      examples.map(({ episode, sides }) =>
        section(
          `Episode ${episode}`,
          html`<p>
            Unguarded, the agent ${world.describe(sides[0])}. Guarded, it
            ${world.describe(sides[1])}.
          </p>`,
          pairOf(
            world,
            ["Unguarded", "Guarded"].map((title, i) => ({ title, transitions: sides[i] })),
            `episode ${episode}`,
          ),
        ),
      ),
      world.grid && examples.length > 0 && keyTo(world.grid, [examples[0].sides[0][0].state]),
    ],
  };
}
