/** The report of `whyrl compare`: the rules, both policies' play, and episodes that part. */
import { clearSignOf } from "../../../eval/estimates.ts";
import type { EpisodePair } from "../../../eval/policy-diff/result.ts";
import type { AnyWorld } from "../../run.ts";
import * as text from "../../text/policy-diff.ts";
import { many } from "../../text/words.ts";
import { bullets, code, html, preformatted, section, table, withCode } from "../html.ts";
import { pairOf } from "../pair.ts";
import type { Report } from "./document.ts";

/** Each pair takes up to a few hundred kB. */
const MOST_PAIRS = 3;

/** Whether B, which is taken to be the newer, may replace A. Success and return must not disagree. */
function judgementOf({ verdict, difference, rules }: text.AnyDiff) {
  const signs = [difference.successRate, difference.meanReturn].map(clearSignOf);
  const sign = Math.sign(signs[0] + signs[1]);
  const where = rules.length > 0 ? "the rules below" : "the episodes below";
  if (verdict !== "different") {
    const next = html`Either will do. A higher ${code("--count")} finds rarer differences.`;
    return { gravity: "good", verdict: "No difference found", next } as const;
  }
  if (sign === 0) {
    const next = `Choose by their behaviour: ${where} show where it differs.`;
    return {
      gravity: "neutral",
      verdict: "They differ, but neither is clearly better",
      next,
    } as const;
  }
  const next = `Prefer ${sign > 0 ? "B" : "A"}. To see what ${sign > 0 ? "A" : "B"} does otherwise, read ${where}.`;
  return sign > 0
    ? ({ gravity: "good", verdict: "B is better than A", next } as const)
    : ({ gravity: "caution", verdict: "B is worse than A", next } as const);
}

export function policyDiffReport(
  world: AnyWorld,
  diff: text.AnyDiff,
  names: readonly string[],
): Report {
  const { conclusion, rules, notices, artifacts } = diff;
  const pairSection = (pair: EpisodePair, k: number) => {
    const [a, b] = [artifacts.a[k], artifacts.b[k]];
    const ways = [
      { title: "A", transitions: a },
      { title: "B", transitions: b },
    ];
    return section(
      text.pairTitle(pair),
      html`<p>${text.pairAsText(pair)} A ${world.describe(a)}. B ${world.describe(b)}.</p>`,
      pairOf(world, ways, `start ${pair.episode}`),
    );
  };
  const pairs = text.shownPairs(diff).slice(0, MOST_PAIRS);
  return {
    title: `Two policies in ${world.name}`,
    ...judgementOf(diff),
    summary: conclusion[0],
    findings: [`A is ${names[0]}, and B is ${names[1]}.`, ...conclusion.slice(1).map(withCode)],
    trust: `Both played the same ${many(diff.starts.played)} starts.${rules.length > 0 ? ` The rules were scored on ${many(diff.starts.heldOut)} of them that had no part in finding them.` : ""}`,
    body: [
      rules.length > 0 &&
        section(
          "Where they differ",
          html`<ol>
            ${rules.map(
              (rule) => html`<li>${withCode(rule.sentence)}${bullets(text.ruleFigures(rule))}</li>`,
            )}
          </ol>`,
          preformatted(
            rules.map((rule) => rule.text),
            "The same in rule text",
          ),
        ),
      section(
        "How they play",
        table(text.playTable(diff), "Play"),
        bullets(notices),
        diff.verdict === "different" && html`<p>${text.aboutPairs(diff)}</p>`,
      ),
      pairs.map(pairSection),
    ],
  };
}
