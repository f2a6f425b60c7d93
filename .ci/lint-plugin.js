/** The linter's rules for whyrl's own design: see docs/architecture.md. */
import { dirname, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const CORE = ["lib", "nn", "env", "search", "rules"];
const MAY_IMPORT = {
  lib: [],
  nn: ["lib"],
  env: ["lib"],
  search: ["lib"],
  rules: ["lib"],
  eval: CORE,
  app: [...CORE, "eval"],
};
const CORE_PACKAGES = ["valibot", "@bufbuild/protobuf/wire"];

/** The members of `Math` that ECMAScript fixes to the bit, and `sqrt`, which IEEE 754 does. */
const EXACT_MATH =
  /^(abs|ceil|clz32|floor|fround|imul|max|min|round|sign|sqrt|trunc|[A-Z][A-Z0-9_]*)$/;
const HOST_GLOBALS = ["Date", "eval", "Function", "globalThis", "Intl", "console", "performance"];

const folderOf = (path) => relative(ROOT, path).split(sep)[0];

/** The parts of `eval` that the workflows never load, and that alone may use other packages. */
const HEAVY =
  /^eval\/(experiments\/|logs\/parse\/|(feature-table|index|ndarray|recheck|statistics)\.ts$)/;

/** Whether a file must run on bare engines, and give the same bits on all. */
const isPortable = (path) =>
  CORE.includes(folderOf(path)) ||
  (folderOf(path) === "eval" && !HEAVY.test(relative(ROOT, path).replaceAll(sep, "/")));

const imports = {
  create(context) {
    const folder = folderOf(context.filename);
    if (!Object.hasOwn(MAY_IMPORT, folder)) return {};
    const check = ({ source }) => {
      if (typeof source?.value !== "string") return;
      const ours = source.value.startsWith(".");
      const path = resolve(dirname(context.filename), source.value);
      const isLayered = !ours || [folder, ...MAY_IMPORT[folder]].includes(folderOf(path));
      const isLight = ours ? isPortable(path) : CORE_PACKAGES.includes(source.value);
      if (isLayered && (isLight || !isPortable(context.filename))) return;
      const target = ours && !isLayered ? folderOf(path) : source.value;
      context.report({ node: source, message: `${folder} may not import ${target}` });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    };
  },
};

const sameBits = {
  create(context) {
    if (!isPortable(context.filename)) return {};
    const refuse = (node, what) =>
      context.report({ node, message: `${what} can differ between hosts or runs` });
    const power = (node) => node.operator.startsWith("**") && refuse(node, "**");
    return {
      BinaryExpression: power,
      AssignmentExpression: power,
      Identifier(node) {
        const member = node.parent.property?.name ?? "";
        if (node.name === "Math" && !EXACT_MATH.test(member)) refuse(node, `Math.${member}`);
        if (HOST_GLOBALS.includes(node.name) || /^(toLocale|localeCompare)/.test(node.name)) {
          refuse(node, node.name);
        }
      },
      "Program > VariableDeclaration[kind!='const'], ExportNamedDeclaration > VariableDeclaration[kind!='const']":
        (node) => refuse(node, "global state"),
    };
  },
};

export default { meta: { name: "whyrl" }, rules: { imports, "same-bits": sameBits } };
