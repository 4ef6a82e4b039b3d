import { plural } from './plural.ts'

export const profileEn = {
  title: 'What the money bought',
  hint: 'A part costs what it was billed each time that it was sent. The total is the provider’s count, and its split is an estimate.',
  estimated: 'estimated split',
  total: 'Total',
  server: (name: string) => `MCP server ${name}`,
  builtIn: 'Built-in tools',
  unnamed: 'Unnamed tools',
  icicle: 'Cost by kind, server and tool',
  icicleHint: 'Point at a part for its figures, or press it to look inside.',
  advice: 'What to change',
  noAdvice: 'Nothing is worth changing.',
  saves: {
    measured: (amount: string) => `Saves ${amount}`,
    projected: (amount: string) => `Saves about ${amount}`,
  },
  overlap: 'Savings overlap, so they do not add up.',
  fewer: 'Show fewer',
  chart: 'Each request',
  measure: 'Height of the bars',
  axes: { turn: 'Turn', request: 'Request' },
  request: (number: number) => `Request ${number}`,
  subagent: 'Subagent',
  marks: { break: 'Cache break', compaction: 'Compaction', unknown: 'Unknown' },
  cutOff: (count: number) => `${plural(count, 'bar')} ${count === 1 ? 'is' : 'are'} taller than the axis.`,
  omitted: (count: number) => `The chart leaves out the oldest ${plural(count, 'request')}.`,
}
