/** The report of `whyrl compare`: the rules, both policies' play, and episodes that part. */
import type { EpisodePair } from "../../../eval/policy-diff/result.ts";
import type { AnyWorld } from "../../run.ts";
import * as text from "../../text/policy-diff.ts";
import { keyTo } from "../board.ts";
import { bullets, type Content, html, preformatted, section, table } from "../html.ts";
import { pairOf } from "../pair.ts";
import type { Report } from "./document.ts";

/** A sentence, with its rule text set as code. */
const withCode = (sentence: string): Content =>
  sentence.split(/`(.*)`/).map((part, i) => (i === 1 ? html`<code>${part}</code>` : part));

/** Each pair takes up to a few hundred kB. */
const MOST_PAIRS = 3;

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
    summary: conclusion[0],
    findings: [...conclusion.slice(1), `A is ${names[0]}, and B is ${names[1]}.`],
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
      world.grid && pairs.length > 0 && keyTo(world.grid, [artifacts.a[0][0].state]),
    ],
  };
}
