/** A fault in what the caller gave us. Its message is one line, meant for a person. */
export class InputError extends Error {
  override name = "InputError";
}

/** Input that is well formed, but is not what it claims to be: a model or a world that fails a check. */
export class FailedCheck extends InputError {
  override name = "FailedCheck";
}

/** Runs `work`, and prefixes any `InputError`'s message with `source`: a file, a line, a layer. */
export function blame<T>(source: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new (error instanceof FailedCheck ? FailedCheck : InputError)(
      `${source}: ${error.message}`,
    );
  }
}
