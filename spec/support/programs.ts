/** Programs that some checks need, and `npm test` does not. */
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

/** The path in the environment variable `setting`, or else that of `name` on the PATH. */
export function programPath(name, setting) {
  const chosen = process.env[setting];
  const places = chosen
    ? [resolve(chosen)]
    : process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = places.find((place) => existsSync(place));
  if (path) return path;
  throw new Error(
    chosen
      ? `${setting} names ${chosen}, which is not there`
      : `put ${name} on the PATH, or set ${setting}`,
  );
}
