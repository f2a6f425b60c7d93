/** Answers, edits and runs live only in the page, so nothing throws them away unasked. */

/** What the user would lose, such as "your 3 answers", or false if nothing. */
export type AtStake = () => string | false;

/** Whether to go on. It asks only if something would be lost. */
export const mayDiscard = (work: string | false): boolean => !work || confirm(`Discard ${work}?`);

/** Makes the browser ask before the page is closed or loaded again. */
export function askBeforeLeaving(atStake: AtStake): void {
  addEventListener("beforeunload", (event) => atStake() && event.preventDefault());
}
