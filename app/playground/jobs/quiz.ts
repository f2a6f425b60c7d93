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
  // Without a question, the original would nearly always have the higher reward: too easy a quiz.
  const unseen = [];
  for (let i = STUDIED; i < episodes.length; i++) {
    const question = { only: i % 2 === 0 ? "better" : "worse" } as const;
    const found = yield* explain(subject, [episodes[i]], {
      bounds,
      seed,
      question,
      firstEpisode: i,
    });
    unseen.push(...found.explanations);
  }
  // Two maps may differ only in what the reward ignores. Such a pair would repeat an earlier one.
  const rewardKeys = [...study.explanations, ...unseen].map(({ original, counterfactual }) =>
    String([original.rewards, counterfactual.rewards]),
  );
  const studied = study.explanations.length;
  const fresh = unseen.filter(
    (_, i) => rewardKeys.indexOf(rewardKeys[studied + i]) === studied + i,
  );
  // A coin decides on which side each original stands.
  const random = new Random(seed).fork("sides");
  const pairs = random
    .shuffled(fresh)
    .slice(0, JUDGED)
    .map(({ original, counterfactual }) => {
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
