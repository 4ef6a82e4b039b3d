import { setTimeout as delay } from 'node:timers/promises'
import { blocksOf, type Reply } from './replies.ts'
import { systemPrompt, TOOLS, TURNS } from './story.ts'

const MESSAGES = '/anthropic/v1/messages'
const CHAT = '/v1/chat/completions'
/** A cancelled call is given up after so many chunks of its reply. */
const CHUNKS_BEFORE_CANCEL = 5

/** `replyNext` tells the simulated provider what to answer to the next call. */
export async function sendSampleCalls(proxyUrl: string, replyNext: (reply: Reply) => void): Promise<void> {
  const call = async (path: string, session: string, body: object, chunks = Infinity) => {
    const headers = {
      'content-type': 'application/json',
      'x-wiremeter-client': 'simulated',
      'x-wiremeter-project': 'simulated',
      'x-wiremeter-session': session,
    }
    const response = await fetch(proxyUrl + path, { method: 'POST', headers, body: JSON.stringify(body) })
    for await (const _ of response.body ?? []) if (--chunks === 0) break
  }

  const messages: object[] = []
  for (const { prompt, branch, steps } of TURNS) {
    messages.push({ role: 'user', content: prompt })
    const request = { model: 'deepseek-flash', stream: true, system: systemPrompt(branch), tools: TOOLS }
    for (const step of steps) {
      replyNext(step)
      await call(MESSAGES, 'fix-the-cart', { ...request, messages })
      const id = `call_${messages.length}`
      messages.push({ role: 'assistant', content: blocksOf(step, id) })
      if (step.call)
        messages.push({
          role: 'user',
          content: [{ type: 'tool_result', tool_use_id: id, content: step.result }],
        })
    }
  }

  // A second session shows another model, a cancel and a reply that is not streamed.
  const questions: object[] = []
  const ask = (content: string, options: object) => {
    if (questions.length > 0) questions.push({ role: 'assistant', content: 'This reply is simulated.' })
    questions.push({ role: 'user', content })
    return { model: 'deepseek-v4-pro', messages: questions, ...options }
  }
  await call(CHAT, 'questions', ask('How should a shop round its prices?', { stream: true }))
  await call(MESSAGES, 'questions', ask('And its taxes?', { stream: true }), CHUNKS_BEFORE_CANCEL)
  await delay(20)
  await call(CHAT, 'questions', ask('Say it in one line.', {}))
}
