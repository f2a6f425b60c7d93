/** The jobs of the Quiz view. The answers stay in the worker until all the pairs are judged. */
import { emergency } from "../../../env/emergency/index.ts";
import { mean } from "../../../lib/numbers.ts";
import { Random } from "../../../lib/random.ts";
import { explain } from "../../../search/explain.ts";
import { settingFor } from "./emergency.ts";

const [STUDIED, JUDGED] = [6, 10];

/** The first episodes' explanations are studied, and those of the next ones are judged. */
function* quizFor(seed: number) {
  const { subject, bounds, episodes } = yield* settingFor(seed);
  const study = yield* explain(subject, episodes.slice(0, STUDIED), { bounds, seed });
  const unseen = episodes.slice(STUDIED);
  const test = yield* explain(subject, unseen, { bounds, seed, firstEpisode: STUDIED });
  // Two maps may differ only where the reward does not look, and such a pair is not new.
  const paid = [...study.explanations, ...test.explanations].map(({ original, counterfactual }) =>
    String([original.rewards, counterfactual.rewards]),
  );
  const studied = study.explanations.length;
  const fresh = test.explanations.filter((_, i) => paid.indexOf(paid[studied + i]) === studied + i);
  // Originals are often paid more, so a coin decides on which side each one stands.
  const random = new Random(seed).fork("sides");
  const pairs = fresh.slice(0, JUDGED).map(({ original, counterfactual }) => {
    const sides = random.shuffled([original, counterfactual]);
    return {
      state: original.transitions[0].state,
      actions: sides.map(({ transitions }) => transitions.map(({ action }) => action)),
      meanRewards: sides.map(({ rewards }) => mean(rewards)),
      original: sides.indexOf(original),
    };
  });
  return { lessons: study.explanations, pairs };
}

/** The explanations to study, and the pairs with nothing but their first state and their actions. */
export function* setQuiz({ seed }: { seed: number }) {
  const { lessons, pairs } = yield* quizFor(seed);
  return { lessons, pairs: pairs.map(({ state, actions }) => ({ state, actions })) };
}

/** The marked answers, as the exported file has them. A choice is the index of a side. */
export function* markQuiz({ seed, choices }: { seed: number; choices: readonly number[] }) {
  const { lessons, pairs } = yield* quizFor(seed);
  const answers = pairs.map(({ state, actions, meanRewards, original }, i) => ({
    start: emergency.writeStart(state),
    actions,
    meanRewards,
    original,
    chosen: choices[i],
    correct: meanRewards[choices[i]] > meanRewards[1 - choices[i]],
  }));
  const score = answers.filter(({ correct }) => correct).length;
  const about = { format: "whyrl-quiz", version: 1, world: emergency.name };
  return { ...about, seed, studied: lessons.length, score, answers };
}
