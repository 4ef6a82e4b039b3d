import type { FormEvent } from 'react'
import type { Usage } from '../../../proxy/contract/usage.ts'
import { useView } from '../context.tsx'
import { modelName } from '../format.ts'
import { LISTED } from '../money.ts'
import { Button, Dropdown, Field, fieldsOf, Notices } from '../parts/controls.tsx'
import { useAction } from '../parts/use-action.ts'

const RATES = ['input', 'cacheRead', 'cacheWrite', 'output', 'search'] as const

export function PriceForm({ upstream, model, requests }: Usage['unpricedModels'][number]) {
  const { t, store, money } = useView()
  const { run, error, isBusy } = useAction()
  const title = t.usage.price.title(modelName(upstream, model), requests)
  const save = (event: FormEvent<HTMLFormElement>) => {
    const price = { upstream, model, ...fieldsOf(event) }
    run(() => store.change('prices', price))
  }
  return (
    <details className="wm-card">
      <summary className="wm-strong">{title}</summary>
      <form className="wm-block" aria-label={title} onSubmit={save}>
        <div className="wm-hint">{t.usage.price.hint}</div>
        <div className="wm-actions wm-form">
          {RATES.map((rate) => (
            <Field
              key={rate}
              label={rate === 'search' ? `${t.kinds.search} /1K` : t.usage.fields[rate]}
              name={rate}
              type="number"
              min="0"
              step="any"
              required={rate === 'input' || rate === 'output'}
            />
          ))}
          <Dropdown
            name="currency"
            aria-label={t.usage.currency}
            defaultValue={money.list}
            options={LISTED.map((code) => [code, code])}
          />
          <Button type="submit" disabled={isBusy}>
            {t.usage.price.save}
          </Button>
        </div>
        <Notices notices={[error]} />
      </form>
    </details>
  )
}
