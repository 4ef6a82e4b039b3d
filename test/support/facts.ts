let lastId = 0

/** A finished Flash call, with anything replaced. */
export function factsOf({ at = '2026-09-14T12:00Z', tokens = {}, ...rest } = {}) {
  return {
    id: `test-${++lastId}`,
    startedAtMs: Date.parse(at),
    upstream: 'deepseek',
    protocol: 'messages',
    model: 'deepseek-flash',
    requestedModel: null,
    status: 200,
    outcome: 'ok',
    error: null,
    finish: null,
    billable: true,
    tokens: {
      input: 200_000,
      cacheRead: 800_000,
      cacheWrite: 0,
      output: 100_000,
      reasoning: null,
      ...tokens,
    },
    uses: {},
    usage: 'reported',
    source: 'wire',
    ttftMs: null,
    durationMs: null,
    generationMs: null,
    timedTokens: null,
    session: null,
    parent: null,
    turn: null,
    project: null,
    purpose: null,
    key: null,
    keyMask: null,
    cacheBreak: null,
    group: null,
    candidate: null,
    failedOver: false,
    budget: null,
    client: null,
    run: null,
    toolResults: null,
    toolErrors: null,
    toolRepeats: null,
    ...rest,
  }
}

export const NO_TOKENS = { input: null, cacheRead: null, cacheWrite: null, output: null, reasoning: null }
