import { cartPole, pendulum } from "../../env/index.ts";
import { simulatedPerson } from "../../eval/comparisons/simulated.ts";
import { finish } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play, rewardsFor } from "../../lib/rollout.ts";
import { tensor } from "../../lib/tensor.ts";
import { meanNetwork } from "../../nn/ensemble.ts";
import * as nn from "../../nn/index.ts";
import { bradleyTerryLoss } from "../../nn/losses.ts";
import { leadsOf, segmentsOf } from "../../nn/rl/preferences.ts";
import { assert, assertClose, assertRefuses, test } from "../support/harness.ts";
import * as samples from "../support/samples.ts";

const { randomTensor, simulated, streams, tinyPreferences, uniformPolicy } = samples;
const taskIn = ({ environment, encoders }) => ({ environment, encoder: encoders.vector });
const wander = ({ environment }, count, seed = 0) =>
  play(environment, uniformPolicy(environment), streams(new Random(seed), count));
const modelOf = (network) => ({
  encoder: "vector",
  input: [network[0].weight.shape[1]],
  output: "transitionReward" as const,
  network,
});
const linear = (weights, bias = 0) => [
  { type: "linear" as const, weight: tensor(weights, [1, weights.length]), bias: tensor([bias]) },
];
const createNetwork = (inputs, widths, seed) => {
  const plan = [
    ...nn.hiddenLayers(widths, { type: "tanh" }),
    { type: "linear", outputs: 1 } as const,
  ];
  const { network } = nn.createNetwork([inputs], plan, new Random(seed));
  for (const { data } of nn.parametersOf(network)) data[0] += seed / 10;
  return network;
};

test("the loss of a worked example, in which the shorter side is padded with 0", () => {
  const [episode] = wander(cartPole, 1);
  const pair = { first: episode.slice(0, 3), second: episode.slice(0, 2) };
  // Every step pays ln 3, so the odds are 3 to 1, and 0.05 + 0.9 * 0.75 = 0.725.
  const network = linear(Array(11).fill(0), Math.log(3));
  const mirrored = { first: pair.second, second: pair.first };
  const leads = leadsOf(new nn.Tape(), taskIn(cartPole), network, [pair, mirrored]);
  const lossFor = (label) => bradleyTerryLoss(leads, [label, 1 - label], 0.05).data[0];
  const [won, lost] = [-Math.log(0.725), -Math.log(0.275)];
  assertClose([1, 0, 0.5].map(lossFor), [won, lost, (won + lost) / 2], 1e-6);
});

test("the loss's gradient is what finite differences find", () => {
  const episodes = wander(cartPole, 6);
  const pairs = range(3).map((i) => ({
    first: episodes[i].slice(-2 - i),
    second: episodes[i + 3].slice(0, 3),
  }));
  const network = createNetwork(11, [3], 1);
  const parameters = nn.parametersOf(network);
  const lossOn = (tape) =>
    bradleyTerryLoss(leadsOf(tape, taskIn(cartPole), network, pairs), [1, 0, 0.5], 0.05);
  const tape = new nn.Tape(undefined, parameters);
  tape.gradients(lossOn(tape)).forEach((gradient, p) => {
    const { data } = parameters[p];
    const lossAt = (i, by) => {
      const was = data[i];
      data[i] += by;
      const [loss] = lossOn(new nn.Tape()).data;
      data[i] = was;
      return loss;
    };
    assert.ok(gradient.some((slope) => Math.abs(slope) > 0.02));
    assertClose(
      gradient,
      gradient.map((_, i) => (lossAt(i, 0.005) - lossAt(i, -0.005)) / 0.01),
      1e-3,
    );
  });
});

test("a segment is short only where its episode terminates", () => {
  const statuses = { r: "running", x: "terminated", t: "truncated" };
  const segments = (text, rolloutLength, k) =>
    segmentsOf(
      [...text].map((letter) => ({ status: statuses[letter] })) as never,
      rolloutLength,
      k,
    ).join(" ");
  assert.equal(
    segments("rxrrrtrrrrrxrrrr", 8, 3),
    "0,2 1,2 2,5 3,6 8,11 9,12 10,12 11,12 12,15 13,16",
  );
  assert.equal(segments("rtrtrt", 6, 3), "0,2 2,4 4,6");
});

test("an ensemble as one network gives its members' mean", () => {
  const input = randomTensor([5, 4], new Random(0));
  const outputs = (network) => nn.forward(network, new nn.Tape().of(input)).data;
  for (const widths of [[], [3], [3, 2]]) {
    const members = [1, 2, 3].map((seed) => createNetwork(4, widths, seed));
    const means = range(5).map((row) => mean(members.map((member) => outputs(member)[row])));
    assertClose(outputs(meanNetwork(members)), means, 1e-6);
  }
});

/** The reward that is learned from some answers, and its held-out ranking. */
function learned(world, given, changes = {}) {
  const fitting = {
    hidden: [],
    batchSize: 32,
    initialUpdates: 300,
    updates: 20,
    learningRate: 0.05,
  };
  const run = nn.startPreferences(taskIn(world), { ...tinyPreferences, ...fitting, ...changes }, 0);
  finish(nn.trainPreferences(taskIn(world), run, { given }));
  return { network: nn.preferenceReward(run), ...nn.heldOutRanking(taskIn(world), run, given) };
}

function answered(world, reference, noise, count) {
  const [random, episodes] = [new Random(1), wander(world, 40)];
  const segment = () => {
    const episode = random.pick(episodes);
    const from = random.integer(episode.length);
    return episode.slice(from, from + 3);
  };
  const pairs = range(count).map(() => ({ first: segment(), second: segment() }));
  return simulatedPerson(reference, noise, random)(pairs);
}

test("a planted linear reward of a box's action is recovered, though a tenth of answers are wrong", () => {
  const planted = nn.rewardOf(modelOf(linear([2, -1, 0, 0.5, 0, 0, 0, 0])), pendulum);
  const { network, agreed, decided } = learned(pendulum, answered(pendulum, planted, 0.1, 600));
  const { data } = nn.parametersOf(network)[0];
  assertClose(
    data.slice(0, 4).map((weight) => (2 * weight) / data[0]),
    [2, -1, 0, 0.5],
    0.2,
  );
  assertClose([agreed / decided], [0.88], 0.05);
});

test("comparisons of unequal length fix the shift: a step's sign is learned", () => {
  for (const pay of [1, -1]) {
    const constant = { of: "transitions", score: (batch) => batch.map(() => pay) };
    const { network, unequal } = learned(cartPole, answered(cartPole, constant, 0, 300));
    const returns = wander(cartPole, 5, 9).map((episode) =>
      rewardsFor(nn.rewardOf(modelOf(network), cartPole), episode.slice(0, -1)),
    );
    assert.ok(unequal > 0 && returns.flat().every((reward) => reward * pay > 0));
  }
});

test("answers that are memorised, but mean nothing, are ranked by chance when held out", () => {
  const given = answered(
    pendulum,
    nn.rewardOf(modelOf(linear(Array(8).fill(1))), pendulum),
    0.5,
    90,
  );
  const { network, agreed, decided } = learned(pendulum, given, {
    hidden: [64],
    sparsity: 0,
    learningRate: 0.01,
  });
  const leads = leadsOf(new nn.Tape(), taskIn(pendulum), network, given).data;
  assert.ok(
    mean(given.map(({ choice }, i) => Number((choice === "first") === leads[i] > 0))) > 0.75,
  );
  assert.ok(agreed / decided < 0.62);
});

test("exactly the given number of queries is made, most of them early", () => {
  for (const queries of [1, 7, 100]) {
    const run = nn.startPreferences(taskIn(cartPole), tinyPreferences, 0);
    const counts = [...nn.trainPreferences(taskIn(cartPole), run, simulated(queries))].map(
      ({ comparisons }) => comparisons,
    );
    assert.ok(counts[0] >= 0.4 * queries && counts[0] < 0.4 * queries + 1);
    assert.equal(counts.at(-1), queries);
  }
  const run = nn.startPreferences(taskIn(cartPole), tinyPreferences, 0);
  assertRefuses(() => finish(nn.trainPreferences(taskIn(cartPole), run, {})), /at least one/);
});

test("a reward of transitions sees termination, and not a time limit", () => {
  const weights = [1, 0, 0, 0, 10, 20, 0, 100, 0, 0, 1000];
  const model = nn.readModel(nn.writeModel(modelOf(linear(weights))));
  const [[step]] = wander(cartPole, 1);
  const { state, action, next } = step;
  const usual = state.position + [10, 20][action] + 100 * (next.velocity - state.velocity);
  const steps = (["running", "truncated", "terminated"] as const).map((status) => ({
    ...step,
    status,
  }));
  assertClose(rewardsFor(nn.rewardOf(model, cartPole), steps), [usual, usual, usual + 1000], 1e-3);
  assertRefuses(() => nn.rewardOf(model, pendulum), /it takes shape/);

  const { data, ...others } = nn.transitionSaliency(model, cartPole, steps);
  assertClose([...data, others.action, others.done], [1, 100, 0, 0, 10, 1000], 1e-3);
});
