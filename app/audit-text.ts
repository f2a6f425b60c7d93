/** An audit for the terminal: the findings first, each with its proof. */
import type { Finding } from "../eval/audit/findings.ts";
import type { Side } from "../eval/audit/proof.ts";
import * as words from "./audit-words.ts";
import { mapAsText, saliencyAsText } from "./pictures.ts";
import { indented, sideBySide, textTable, wrapped } from "./words.ts";
import type { AnyWorld } from "./worlds.ts";

/** A proof can be hundreds of steps long. `--json` has them all. */
const SHOWN = { actions: 6, lines: 10 };

function sideAsText(title: string, { transitions }: Side<unknown>, world: AnyWorld): string[] {
  const names = transitions.map(({ action }) => world.environment.actions[action]);
  const cut = (lines: string[], most: number) =>
    lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
  const drawing = cut(world.draw(transitions), SHOWN.lines);
  return [title, ...drawing, ...wrapped(cut(names, SHOWN.actions).join(", "), 42)];
}

const prose = (sentences: readonly string[]): string[] =>
  sentences.flatMap((one) => wrapped(one, 96));

function findingAsText(finding: Finding<unknown>, index: number, world: AnyWorld): string[] {
  const { better, worse } = finding.proof;
  return [
    "",
    ...prose([`${index + 1}. ${words.sentenceOnFinding(finding)}`]),
    ...indented([
      ...prose([words.evidenceFor(finding, world)]),
      "",
      ...textTable(words.returnsIn(finding)),
      "",
      ...sideBySide([sideAsText("A", better, world), sideAsText("B", worse, world)]),
    ]),
  ];
}

/** All that was found. */
export function auditAsText(audited: words.AuditAccount): string[] {
  const { world, comparison, effects, retrained } = audited;
  const { map, states, saliency, parts } = audited.pictures;
  const findings = comparison?.findings ?? [];
  const titled = (title: string, lines?: string[]) =>
    lines ? ["", title, ...indented(lines)] : [];
  const rules = effects.rules.length > 0 ? textTable(words.riseRules(effects)) : [];
  return [
    ...prose(words.openingOf(audited)),
    "",
    ...prose([
      ...words.verdictOn(audited),
      ...(findings.length > 0 ? [`Key: ${world.legend}.`] : []),
    ]),
    ...findings.flatMap((finding, i) => findingAsText(finding, i, world)),
    ...titled(words.AGREEMENT, comparison && words.agreementOf(comparison)),
    ...titled(words.EFFECTS, [...rules, ...prose(words.remarksOn(effects))]),
    ...titled(words.titleOfMap(states), map && mapAsText(map)),
    ...titled(words.SALIENCY, saliency && saliencyAsText(saliency, parts)),
    "",
    ...(retrained
      ? textTable(words.retrainedTable(retrained))
      : ["To see what a fresh policy makes of this reward, add --retrain."]),
  ];
}
