/** Digests, by which two runs are known to have given the same bits. */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

/** SHA-256, in hexadecimal. */
export const digestOf = (content: string | Uint8Array): string =>
  bytesToHex(sha256(typeof content === "string" ? utf8ToBytes(content) : content));

/** The digest that `--json` prints beside a command's result. */
export const digestOfResult = (result: object): string => digestOf(JSON.stringify(result));
