/**
 * A resolve hook: a spec that imports a source file gets the built one. That is the code that users
 * run, and it is quicker, since tsx makes every closure pay for setting its name.
 */
const ROOT = new URL("../../", import.meta.url).href;
const SOURCE = /^((?:lib|nn|env|search|rules|eval|app)\/.*|index)\.ts$/;

export async function resolve(specifier, context, next) {
  const resolved = await next(specifier, context);
  const [, name] =
    (resolved.url.startsWith(ROOT) && SOURCE.exec(resolved.url.slice(ROOT.length))) || [];
  return name ? { url: `${ROOT}dist/${name}.js`, format: "module" } : resolved;
}
