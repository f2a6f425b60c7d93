/** whyrl as a user gets it: installed by npm, in a folder that cannot reach the checkout. */
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { entries } from "../support/entries.ts";
import { assert, test } from "../support/harness.ts";

const root = mkdtempSync(join(tmpdir(), "whyrl-install-"));
process.on("exit", () => rmSync(root, { recursive: true }));

// `npm run` and git's hooks leave settings that point back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(GIT_|npm_config_local_prefix)/.test(name)),
);

/** A command's stdout. The words of `line` are split at spaces; `more` are passed as they are. */
async function run(cwd, line, ...more) {
  const [program, ...words] = line.split(" ");
  try {
    return (await promisify(execFile)(program, [...words, ...more], { cwd, env })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

// A repository of the files as they stand, whatever HEAD is. Packing builds, and here that
// cannot disturb the checks that are reading the checkout's `dist`.
const source = join(root, "source");
const names = await run(".", "git ls-files -z --cached --others --exclude-standard");
for (const name of names.split("\0"))
  if (name !== "node_modules" && existsSync(name)) cpSync(name, join(source, name));
await run(source, "git init");
await run(source, "git add --all");
await run(
  source,
  "git -c user.name=test -c user.email=test@example.com commit --no-gpg-sign -m all",
);

const ORIGINS = {
  "npm pack": async () => {
    symlinkSync(realpathSync("node_modules"), join(source, "node_modules"));
    const printed = await run(source, "npm pack --silent --pack-destination", root);
    return join(root, printed.trim().split("\n").at(-1));
  },
  "a git URL": async () => `git+${pathToFileURL(source).href}`,
};

const PROGRAM = `
${entries.map(({ name }, i) => `import * as entry${i} from "${name}";`).join("\n")}
import { cartPole, play, Random, tensor, uniformPolicy, type CartPoleState } from "whyrl";
import { toNdarray } from "whyrl/ndarray";

const policy = uniformPolicy<CartPoleState>(cartPole.environment);
const [episode] = play(cartPole.environment, policy, [new Random(0)]);
const corner = toNdarray(tensor([1, 2, 3, 4], [2, 2])).get(1, 0);
// @ts-expect-error The types are real: \`any\` would let this through.
const wrong: string = corner;
// @ts-expect-error Likewise.
episode[0].state.colour;

const sizes = [${entries.map((_, i) => `entry${i}`).join(", ")}].map((entry) => Object.keys(entry).length);
console.log(JSON.stringify({ status: episode[episode.length - 1].status, corner, sizes }));
`;
const compilerOptions = { strict: true, skipLibCheck: false, module: "nodenext", types: [] };

async function install(origin) {
  const folder = join(root, origin.replaceAll(" ", "-"));
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), `{ "private": true, "type": "module" }`);
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  writeFileSync(join(folder, "main.ts"), PROGRAM);
  await run(folder, "npm install --prefer-offline --no-audit --no-fund", await ORIGINS[origin]());
  return folder;
}

for (const origin of Object.keys(ORIGINS)) {
  let installing;
  const installed = () => (installing ??= install(origin));

  test(`from ${origin}: explain and rules run with no options`, async () => {
    const folder = await installed();
    const [explanations, rules] = await Promise.all(
      ["explain", "rules"].map((command) => run(folder, "node_modules/.bin/whyrl", command)),
    );
    assert.match(explanations, /counterfactual/i);
    assert.match(rules, /^ *if .*forward.*, then /m);
  });

  test(`from ${origin}: every file that the package exports is there`, async () => {
    const home = join(await installed(), "node_modules/whyrl");
    const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
    for (const path of Object.values(exports)) assert.ok(existsSync(join(home, path)), path);
  });

  test(`from ${origin}: a strict program that imports every entry compiles and runs`, async () => {
    const folder = await installed();
    await run(folder, "node", resolve("node_modules/.bin/tsc"));
    const { status, corner, sizes } = JSON.parse(await run(folder, "node main.js"));
    assert.deepEqual([status, corner], ["terminated", 3]);
    assert.equal(sizes.filter((size) => size > 0).length, entries.length);
  });
}
