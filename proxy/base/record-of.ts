export function recordOf<Key extends string, T>(
  keys: readonly Key[],
  valueOf: (key: Key) => T,
): Record<Key, T> {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- each key gets its value
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)])) as Record<Key, T>
}
