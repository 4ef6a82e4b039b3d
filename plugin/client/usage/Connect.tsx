import { useState } from 'react'
import { useView } from '../context.tsx'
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
        <button
          type="button"
          className="wm-button"
          aria-label={`${action}: ${label}`}
          onClick={() => void copy()}
          onBlur={() => setCopied(false)}
        >
          {action}
        </button>
      </div>
      <pre>{code}</pre>
    </div>
  )
}

export function Connect({ url, isInDsh }: { url: string; isInDsh: boolean }) {
  const { connect } = useView().t.usage
  const call = '{"model":"deepseek-flash","stream":true,"messages":[{"role":"user","content":"Hi"}]}'
  return (
    <Section title={connect.title}>
      <p>{isInDsh ? connect.inDsh : connect.standalone}</p>
      <Snippet label="OpenAI SDK" code={`export OPENAI_BASE_URL=${url}/v1`} />
      <Snippet label="Anthropic SDK, Claude Code" code={`export ANTHROPIC_BASE_URL=${url}/anthropic`} />
      <Snippet
        label="curl"
        code={`curl ${url}/v1/chat/completions -H "Authorization: Bearer $DEEPSEEK_API_KEY" --json '${call}'`}
      />
      {!isInDsh && <Snippet label={connect.history} code="wiremeter import" />}
    </Section>
  )
}
