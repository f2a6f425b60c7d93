/** Remembers what `make` gives for each key, for as long as the returned function lives. */
export function cached<K, T>(make: (key: K) => T): (key: K) => T {
  const made = new Map<K, T>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}
