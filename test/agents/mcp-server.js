// An MCP server with thirty tools that nobody calls.
import { createInterface } from 'node:readline'

const tools = Array.from({ length: 30 }, (_, index) => ({
  name: `query_${index}`,
  description:
    `Looks up the records of table ${index} in the warehouse, and returns the rows that match. `.repeat(6),
  inputSchema: {
    type: 'object',
    properties: { filter: { type: 'string', description: 'A condition in SQL.' } },
  },
}))

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  const opening = {
    protocolVersion: params?.protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'warehouse', version: '1' },
  }
  const result = { initialize: opening, 'tools/list': { tools } }[method] ?? {}
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))
}
