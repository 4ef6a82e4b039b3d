/** Its own tools that have an underscore. */
const OF_OPENCODE = /^(apply_patch|plan_(enter|exit)|(list|read)_mcp_\w+|lsp_\w+)$/

/** The MCP server that a tool is of. opencode writes `SERVER_TOOL`, and the other agents begin with `mcp__SERVER`. */
export function serverOf(tool: string | null, client: string | null): string | null {
  const pattern =
    client === 'opencode' && !OF_OPENCODE.test(tool ?? '') ? /^([^_]+)_./ : /^mcp__(.+?)(?:__|::)/
  return pattern.exec(tool ?? '')?.[1] ?? null
}
