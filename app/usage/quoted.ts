/**
 * The library's names, defaults and limits that the options quote. Importing them would load most
 * of the library, and triple the time of `--help`. spec/app/start-up.spec.ts keeps the two equal.
 */
export const QUOTED = {
  worlds: ["emergency", "lava", "cartpole", "boat-race", "pendulum"],
  methods: ["mcto", "dac", "random", "exact"],
  criteria: ["validity", "proximity", "diversity", "stateImportance", "realisticness", "sparsity"],
  maxSteps: 4,
  explained: { usual: 3, most: 100_000 },
  mostSummarised: 100_000,
  mostLabels: 64,
  starts: { least: 10, most: 100_000 },
  gamma: 0.99,
  budgets: [5000, 10_000_000],
  freshSteps: 150_000,
  mostSimulated: 2000,
  ppoSteps: 1_000_000,
  rainbowParts: ["double", "duelling", "noisy", "prioritised", "n-step", "distributional"],
} as const;
