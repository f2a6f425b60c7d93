/** Sets of rows, 32 to a word. */

/** Row i is bit `i & 31` of word `i >> 5`. */
export type Bits = Int32Array;

/** The empty set, with room for this many rows. */
export const noBits = (rows: number): Bits => new Int32Array((rows + 31) >> 5);

/** Whether row i is in the set. */
export const has = (bits: Bits, i: number): boolean => ((bits[i >> 5] >> i) & 1) === 1;

/** The position of a word's lowest bit. */
export const lowest = (word: number): number => 31 - Math.clz32(word & -word);

/** The rows whose value is above 0. */
export function support(values: Float64Array): Bits {
  const bits = noBits(values.length);
  for (let i = 0; i < values.length; i++) bits[i >> 5] |= Number(values[i] > 0) << i;
  return bits;
}

/** The rows of both sets, written to `out`, which may be one of them. */
export function intersect(a: Bits, b: Bits, out: Bits): Bits {
  for (let w = 0; w < a.length; w++) out[w] = a[w] & b[w];
  return out;
}

/** Whether every row of `a` is in `b`. */
export function isSubset(a: Bits, b: Bits): boolean {
  for (let w = 0; w < a.length; w++) if ((a[w] & ~b[w]) !== 0) return false;
  return true;
}

/** Lists the rows of both sets in ascending order, and returns how many there are. */
export function listBoth(a: Bits, b: Bits, out: Int32Array): number {
  let count = 0;
  for (let w = 0; w < a.length; w++) {
    for (let word = a[w] & b[w]; word !== 0; word &= word - 1) out[count++] = 32 * w + lowest(word);
  }
  return count;
}

/** The sum of the values of the rows in word w of a set. */
export function weighWord(word: number, w: number, values: Float64Array): number {
  let total = 0;
  for (; word !== 0; word &= word - 1) total += values[32 * w + lowest(word)];
  return total;
}

/** The sum of the values of the rows in both sets. */
export function weighBoth(a: Bits, b: Bits, values: Float64Array): number {
  let total = 0;
  for (let w = 0; w < a.length; w++) total += weighWord(a[w] & b[w], w, values);
  return total;
}

/** How many bits of a word are set, by adding neighbouring fields of 1, 2, 4 and 8 bits. */
export function countWord(word: number): number {
  const twos = word - ((word >>> 1) & 0x55555555);
  const fours = (twos & 0x33333333) + ((twos >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
