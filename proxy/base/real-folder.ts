import { realpathSync } from 'node:fs'
import { orNull } from './errors.ts'

/** A folder of this machine without its links, and in the letter case that it has on the disk. */
export function realFolder(path: string): string {
  // Looking at a network path would log in there.
  return /^[\\/]{2}/.test(path) ? path : (orNull(() => realpathSync.native(path)) ?? path)
}
