declare module 'read-cmd-shim' {
  /** The path that one of npm's shims starts, relative to the shim. */
  export default function readCmdShim(path: string): Promise<string>
}
