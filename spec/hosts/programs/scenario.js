/** The work that every host must do to the same bits. It uses whichever back end is the default. */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

/** JSON gives every number in full, and all of the text here is ASCII. */
function digestOf(value) {
  const json = JSON.stringify(value, (_, part) => (ArrayBuffer.isView(part) ? [...part] : part));
  return bytesToHex(sha256(Uint8Array.from(json, (character) => character.charCodeAt(0))));
}

export const WORKFLOWS = ["audit", "explainReward", "summarisePolicy", "summariseLog"];

export function scenario(whyrl) {
  const { cartPole, emergency, finish, hiddenLayers, parametersOf, play, Random } = whyrl;
  const streams = (count) => Array.from({ length: count }, (_, i) => new Random(i));
  const weightsOf = (...networks) => parametersOf(...networks).map(({ data }) => data);

  function train({ environment }, encoder, settings) {
    const task = { environment, encoder };
    const brief = { steps: 192, players: 4, stepsPerPlayer: 16, minibatchSize: 32, epochs: 2 };
    const run = whyrl.startPpo(task, { ...whyrl.ppoPreset("default"), ...brief, ...settings }, 1);
    const losses = [...whyrl.trainPpo(task, run)].map((at) => [at.policyLoss, at.valueLoss]);
    const policy = whyrl.currentPolicy(task, run);
    const episodes = play(environment, policy, streams(3));
    const probabilities = policy(episodes.flat().map(({ state }) => state));
    const weights = weightsOf(run.trunk, run.actor, run.critic);
    return { run, policy, episodes, result: { losses, weights, probabilities } };
  }

  // The pole needs our sine and cosine, and these layers our tanh.
  const layers = hiddenLayers([16], { type: "tanh" });
  const pole = train(cartPole, cartPole.encoders.vector, { actor: layers, critic: layers });

  // A Gaussian policy needs our logarithm too.
  const swing = train(whyrl.pendulum, whyrl.pendulum.encoders.vector, {
    actor: layers,
    critic: layers,
  });

  const { planes } = emergency.encoders;
  const convolution = { type: "conv2d", outputs: 4, kernel: 3, stride: 2, padding: 1 };
  const trunk = [convolution, { type: "relu" }, { type: "flatten" }];
  const cnn = train(emergency, planes, { trunk, actor: [], critic: [] });

  // The CNN's critic stands in for a learned reward, by way of a model file.
  const network = [...cnn.run.trunk, ...cnn.run.critic];
  const model = { encoder: "planes", input: planes.shape, output: "stateReward", network };
  const reward = whyrl.rewardOf(whyrl.readModel(whyrl.writeModel(model)), emergency);
  const subject = { ...emergency, policy: cnn.policy, reward };
  const episodes = cnn.episodes.map((episode) => episode.slice(0, 12));
  const bounds = finish(whyrl.calibrate(subject, episodes));
  const { explanations } = finish(
    whyrl.explain(subject, episodes, { bounds, method: whyrl.mcto() }),
  );

  const states = play(cartPole.environment, pole.policy, streams(8)).flatMap(whyrl.statesOf);
  const choices = pole.policy(states).map(([left, right]) => (left > right ? "left" : "right"));
  const features = whyrl.tableOf(states.map(cartPole.features.of));
  const rules = finish(whyrl.summarise({ features, actions: whyrl.columnOf("action", choices) }));

  return {
    backend: whyrl.defaultBackend().name,
    found: { explanations: explanations.length, clauses: rules.stages[0].clauses.length },
    digests: {
      ppo: digestOf(pole.result),
      gaussian: digestOf(swing.result),
      cnn: digestOf(cnn.result),
      explain: digestOf(
        explanations.map(({ counterfactual, criteria, quality }) => [
          counterfactual.start,
          counterfactual.transitions.map(({ action }) => action),
          criteria,
          quality,
        ]),
      ),
      rules: digestOf(
        rules.stages.map(({ clauses, objective, lowerBound }) => [clauses, objective, lowerBound]),
      ),
    },
  };
}

/** Each workflow, on a world of the user's own. It needs only the exports that it is asked to run. */
export function workflows(whyrl, names = WORKFLOWS) {
  const world = whyrl.defineWorld({
    actions: ["back", "on"],
    horizon: 8,
    reset: (random) => ({ at: random.integer(2), time: 0 }),
    step({ at, time }, action) {
      const next = { at: Math.max(0, at + 2 * action - 1), time: time + 1 };
      const status = next.at === 4 ? "terminated" : next.time < 8 ? "running" : "truncated";
      return { next, status, reward: Number(next.at === 4) };
    },
    observe: ({ at }) => at,
    policy: ({ at }) => (at < 2 ? [0.1, 0.9] : [0.7, 0.3]),
    reward: (state, action, next) => Number(next.at === 2),
  });
  const log = Array.from({ length: 200 }, (_, i) => {
    const [speed, isFast] = [(7 * i) % 10, (7 * i) % 10 > 6];
    return { episode: i >> 3, speed, action: isFast ? "brake" : "coast", reward: Number(isFast) };
  });
  const calls = {
    audit: [{ world }, { budget: 5000 }],
    repair: [{ world }, { budget: 5000, steps: 1 }],
    explainReward: [{ world }, { maxSteps: 2 }],
    summarisePolicy: [{ world }, { count: 50 }],
    summariseLog: [{ log }],
  };
  const run = (name) => digestOf({ ...whyrl.finish(whyrl[name](...calls[name])), artifacts: 0 });
  return Object.fromEntries(names.map((name) => [name, run(name)]));
}
