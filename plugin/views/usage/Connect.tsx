import { useState } from 'react'
import { useView } from '../context.tsx'
import { Button } from '../parts/controls.tsx'
import { Section } from './shared.tsx'

export function Snippet({ label, code }: { label: string; code: string }) {
  const { connect } = useView().t.usage
  const [isCopied, setCopied] = useState(false)
  const action = isCopied ? connect.copied : connect.copy
  const copy = () =>
    navigator.clipboard?.writeText(code).then(
      () => setCopied(true),
      () => {},
    )
  return (
    <div className="wm-card">
      <div className="wm-bar-row">
        <span className="wm-strong">{label}</span>
        <Button
          aria-label={`${action}: ${label}`}
          onClick={() => void copy()}
          onBlur={() => setCopied(false)}
        >
          {action}
        </Button>
      </div>
      <pre>{code}</pre>
    </div>
  )
}

/** Claude Code asks for Opus by default, which DeepSeek bills as Pro. Only `--settings` beats the user's settings.json. */
function claudeCode(url: string): string {
  const env = {
    ANTHROPIC_BASE_URL: `${url}/anthropic`,
    ANTHROPIC_MODEL: 'deepseek-flash[1m]',
    ANTHROPIC_DEFAULT_OPUS_MODEL: 'deepseek-flash[1m]',
    ANTHROPIC_DEFAULT_SONNET_MODEL: 'deepseek-flash[1m]',
    ANTHROPIC_DEFAULT_HAIKU_MODEL: 'deepseek-flash',
    CLAUDE_CODE_SUBAGENT_MODEL: 'deepseek-flash',
  }
  return `ANTHROPIC_AUTH_TOKEN=$DEEPSEEK_API_KEY claude --settings '${JSON.stringify({ env }, null, 2)}'`
}

export function Connect({ url, isInDsh }: { url: string; isInDsh: boolean }) {
  const { connect } = useView().t.usage
  const call = '{"model":"deepseek-flash","stream":true,"messages":[{"role":"user","content":"Hi"}]}'
  return (
    <Section title={connect.title}>
      <p>{isInDsh ? connect.inDsh : connect.standalone}</p>
      <Snippet label="OpenAI SDK" code={`export OPENAI_BASE_URL=${url}/v1`} />
      <Snippet label="Anthropic SDK" code={`export ANTHROPIC_BASE_URL=${url}/anthropic`} />
      <Snippet label="Claude Code" code={claudeCode(url)} />
      <Snippet
        label="curl"
        code={`curl ${url}/v1/chat/completions -H "Authorization: Bearer $DEEPSEEK_API_KEY" --json '${call}'`}
      />
      {!isInDsh && <Snippet label={connect.history} code="wiremeter import" />}
    </Section>
  )
}
