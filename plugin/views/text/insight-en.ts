import { plural } from './plural.ts'

export const insightEn = {
  waste: 'Waste',
  kinds: {
    cacheBreak: 'Cache break',
    toolErrors: 'Tool errors',
    retries: 'Retries',
    repeats: 'Repeated calls',
    tinyOutput: 'Tiny output',
    corrected: 'Corrected',
    cancelled: 'Cancelled',
    limit: 'Cut at the limit',
  },
  lostTo: (cause: string) => `Lost: ${cause.toLowerCase()}`,
  breaks: 'Cache breaks',
  breaksHint: 'What prompts cost more because they missed a cache that their conversation had filled.',
  noBreaks: 'No cache break in this range.',
  importsUnchecked: 'Requests from DSH’s logs were not checked.',
  cause: 'Cause',
  lost: 'Lost',

  explain: 'Explain',
  redo: 'Explain again',
  delete: 'Delete',
  explainHint: 'One small model call',
  byModel: 'Written by a model',
  outdated: 'Written before the task’s last requests',

  balance: 'Balance',
  lasts: (days: number) =>
    days < 1 ? 'under a day' : days > 365 ? 'over a year' : `about ${plural(Math.floor(days), 'day')}`,

  confirmed: (date: string) => `Prices confirmed ${date}`,
  agree: 'The prices agree with DeepSeek’s pages.',
  check: 'Check prices',
  checking: 'Checking…',
  stale: (date: string) => `The prices were last confirmed on ${date}.`,
  calendarEnds: (date: string) => `The holiday calendar ends on ${date}. Update Wiremeter before then.`,
  proposal: 'A model read this, and every figure stands on the page',
  sameProposal: 'A model read the same prices as are in force',
  confirm: 'Confirm',
  from: (time: string, dating: string) => `From ${time} (${dating}). Rates are hit / miss / output.`,
  datings: { announced: 'as announced', checked: 'the time of the check', edited: 'as you set it' },
  was: (rates: string) => `Was: ${rates}`,
  now: (rates: string) => `Now: ${rates}`,
  startInUtc: 'Start, UTC',
}
