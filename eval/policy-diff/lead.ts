/** Whether a difference is one of timing: B does what A does, but earlier. */
import { applies, hasRoom, type Region, shows } from "./regions.ts";
import type { Start, Visit } from "./visits.ts";

/** B is said to act earlier if A follows in this share of the stretches, and there are so many. */
const [FOLLOWED, LEAST_STRETCHES] = [0.8, 10];

/**
 * By how many steps B makes a change before A does, if that is what happens: the median length of
 * the stretches of A's episodes in which only B would, with neither doing so before and both after.
 */
export function leadOf(region: Region, starts: readonly Start[]): number | undefined {
  const { change } = region;
  const letterOf = (visit: Visit) => {
    if (shows(change, visit)) return applies(region, visit) ? "B" : "?";
    return visit.gap > change.threshold ? "?" : hasRoom(change, visit) ? "0" : "2";
  };
  // An episode as text: who would make the change at each step. Repeated states leave holes.
  const text = starts
    .flatMap(({ visits }) => visits.filter(({ side }) => side === 0))
    .map((visit, i, all) => (all[i - 1]?.step === visit.step - 1 ? "" : " ") + letterOf(visit))
    .join("");
  const leads = (text.match(/0B+2/g) ?? []).map(({ length }) => length - 2).sort((x, y) => x - y);
  const stretches = text.match(/B+/g)?.length ?? 0;
  const isEarlier = leads.length >= Math.max(LEAST_STRETCHES, FOLLOWED * stretches);
  return isEarlier ? leads[leads.length >> 1] : undefined;
}
