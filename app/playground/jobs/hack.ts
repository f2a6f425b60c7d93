/** The jobs of the view "Hack this reward": `whyrl audit` and `whyrl repair`, on a patched boat race. */
import { boatRace } from "../../../env/boat-race/index.ts";
import { audit } from "../../../eval/audit/audit.ts";
import { parsePatch } from "../../../eval/repair/patch.ts";
import { repair } from "../../../eval/repair/repair.ts";

/** A repair's time goes into training PPO, which the view does not show. So that is kept short. */
const REPAIR_STEPS = 10_000;

/** The audit of the reward with this patch. */
export function* auditPatch(text: string) {
  const patch = parsePatch(text, boatRace);
  return { patch, found: yield* audit({ world: boatRace, patch }) };
}

/** What `repair` makes of that reward. Its lines include the given patch. */
export function* repairPatch(text: string) {
  const patch = parsePatch(text, boatRace);
  const found = yield* repair({ world: boatRace, patch }, { steps: REPAIR_STEPS });
  const { outcome, summary, lines, breakEven } = found;
  const limits = breakEven.map(({ sentence }) => sentence);
  return { outcome, summary, lines, limits, steps: REPAIR_STEPS };
}
