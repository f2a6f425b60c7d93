/** `npm run test:system` and `test:hosts`: the checks of one folder, or those whose names hold an argument. */
import { checksIn, runFiles } from "./support/runner.ts";

const [suite, ...filters] = process.argv.slice(2);
await runFiles(checksIn(new URL(suite, import.meta.url), filters), { seconds: 600 });
