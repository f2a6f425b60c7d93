/** Checks that a model and a world belong together. */
import type { Encoder, World } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";

/** What a model needs of a world. */
export type ModelWorld<S, A = number> = Pick<World<S, A>, "name" | "encoders" | "environment">;

/** The world's encoder of this name. */
export function encoderNamed<S, A>(world: ModelWorld<S, A>, name: string): Encoder<S> {
  if (Object.hasOwn(world.encoders, name)) return world.encoders[name];
  const known = Object.keys(world.encoders).join(", ");
  throw new InputError(`${world.name} has no encoder "${name}", only ${known}`);
}

/** Refuses a model that was trained in another world. */
export function checkWorld<S, A>(
  model: { readonly world?: string },
  world: ModelWorld<S, A>,
): void {
  if (model.world !== undefined && model.world !== world.name)
    throw new InputError(`it was trained in ${model.world}, not in ${world.name}`);
}
