/** Files that people give as logs, and that are none. Each is refused as what it is. */
/* oxlint-disable no-control-regex -- binary files start with such bytes */
import { InputError } from "../../../lib/errors.ts";

const FROM_NUMPY = "save its arrays as the named columns of a CSV file, as pandas' to_csv does";
const FROM_EXCEL = 'save the sheet as "CSV UTF-8"';

/** How a kind's names end, how its bytes start, and what to say of it. */
const KINDS: readonly (readonly [name: RegExp, start: RegExp | null, message: string])[] = [
  [/\.(onnx|safetensors)$/i, null, "a model, not a log; give it as --policy"],
  [/\.npy$/i, /^\x93NUMPY/, `a NumPy array (.npy); ${FROM_NUMPY}`],
  [/\.npz$/i, /^PK\x03\x04.{26}\w+\.npy/s, `a NumPy archive (.npz); ${FROM_NUMPY}`],
  [
    /\.(parquet|pq)$/i,
    /^PAR1\x15/,
    "a Parquet file; save it as CSV, as pandas' read_parquet(FILE).to_csv(NEW) does",
  ],
  [
    /\.xlsx$/i,
    /^PK\x03\x04.{26}(\[Content_Types]|_rels\/|docProps\/|xl\/)/s,
    `an Excel workbook (.xlsx); ${FROM_EXCEL}`,
  ],
  [/\.(xls[mb]?|ods|numbers)$/i, /^\xd0\xcf\x11\xe0/, `a workbook; ${FROM_EXCEL}`],
  [/\.(h5|hdf5)$/i, /^\x89HDF/, `an HDF5 file; ${FROM_NUMPY}`],
  [/\.(gz|bz2|xz|zst)$/i, /^\x1f\x8b/, "a compressed file; unpack it"],
  [
    /\.(zip|pth?|pkl)$/i,
    /^PK\x03\x04/,
    "no table; unpack it, or if it is an agent, use `whyrl python export FILE --env ID --out policy.onnx` and give that as --policy",
  ],
];

/** Refuses a file by its name or, since files get renamed, by its first bytes. */
export function refuseOtherFile(path: string, bytes: Uint8Array = new Uint8Array()): void {
  const first = String.fromCharCode(...bytes.subarray(0, 100));
  const kind = KINDS.find(([name, start]) => name.test(path) || start?.test(first));
  if (kind) throw new InputError(`it is ${kind[2]}`);
}

/** Stable-Baselines3's monitor.csv, with its first line or without, and its progress.csv. */
const TOTALS = /^"?#\{"+t_start|^\W*(index\W+)?r\W+l\W+t[^\w\n]*$|rollout\/ep_rew_mean/m;

/** Refuses a table that has a row for each episode, and not for each step. */
export function refuseTotals(text: string): void {
  const firstLines = text.slice(0, 2000).split(/[\r\n]+/, 2);
  if (!TOTALS.test(firstLines.join("\n"))) return;
  throw new InputError(
    "it holds totals of episodes, as monitor.csv does, and no states or actions; record those with `whyrl python record`, or give the agent as --policy",
  );
}
