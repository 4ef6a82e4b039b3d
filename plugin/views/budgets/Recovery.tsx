import { type FormEvent, useState } from 'react'
import type { Budget, BudgetStatus } from '../../../proxy/contract/budgets.ts'
import { useView } from '../context.tsx'
import { Button, Field, fieldsOf, Notices } from '../parts/controls.tsx'
import { useAction } from '../parts/use-action.ts'

/** Twice the limit or what is spent, to two digits. */
function roomyLimit({ limit, unit }: Budget, spent: string | null): number {
  const twice = Number((2 * Math.max(Number(limit), Number(spent))).toPrecision(2)) || 1
  return unit === 'money' ? twice : Math.ceil(twice)
}

/** The two ways past a budget that is used up. A team's are its lead's. */
export function Recovery({
  status: { name, budget, kind, spent },
  session,
}: {
  status: BudgetStatus
  session?: string
}) {
  const { t, store, overview, preferences } = useView()
  const words = t.budgets
  const { run, error, isBusy } = useAction()
  const [isRaising, setRaising] = useState(false)
  if (kind !== 'own' || !budget) return <span className="wm-hint">{words.askLead}</span>
  const raise = (event: FormEvent<HTMLFormElement>) => {
    const { limit } = fieldsOf(event)
    run(() =>
      store
        .change('budget', { replaces: name, budget: { ...budget, limit }, before: budget })
        .then(() => setRaising(false)),
    )
  }
  return (
    <>
      {isRaising ? (
        <form className="wm-actions" onSubmit={raise}>
          <Field
            label={words.newLimit}
            className="wm-field wm-short"
            name="limit"
            type="number"
            min="0"
            step={budget.unit === 'money' ? 'any' : 1}
            required
            defaultValue={preferences.hideAmounts && budget.unit === 'money' ? '' : roomyLimit(budget, spent)}
          />
          <Button type="submit" disabled={isBusy}>
            {words.save}
          </Button>
          <Button onClick={() => setRaising(false)}>{words.cancel}</Button>
        </form>
      ) : (
        <div className="wm-actions">
          {!overview?.isCollector && (
            <Button
              disabled={isBusy}
              onClick={() => run(() => store.change('allow', { budget: name, session }))}
            >
              {words.allowMore}
            </Button>
          )}
          <Button onClick={() => setRaising(true)}>{words.raise}</Button>
        </div>
      )}
      <Notices notices={[error]} />
    </>
  )
}
