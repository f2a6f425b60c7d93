export { boatRace, type BoatRaceState } from "./boat-race/index.ts";
export type { CartPoleState } from "./cartpole/dynamics.ts";
export { cartPole } from "./cartpole/index.ts";
export type { EmergencyState } from "./emergency/dynamics.ts";
export { emergency } from "./emergency/index.ts";
export type { LavaState } from "./lava/dynamics.ts";
export { lava } from "./lava/index.ts";
export { defineWorld, type Observation, type WorldParts } from "./custom/define.ts";
export { fromGym, type GymStyle, type Simulated } from "./custom/simulator.ts";
