import { type FormEvent, useState } from 'react'
import { labelOf } from '../../../proxy/contract/candidate-label.ts'
import type { Candidate, GroupState } from '../../../proxy/contract/groups.ts'
import { useView } from '../context.tsx'
import { Button, ConfirmButton, Field, fieldsOf, Notices, Select } from '../parts/controls.tsx'
import { useAction } from '../parts/use-action.ts'

interface GroupFormProps {
  /** As it was when the form was opened. */
  group?: GroupState
  /** Providers, without a model. */
  choices: Candidate[]
  onDone: () => void
}

const providerOf = ({ upstream, dsh }: Candidate): Candidate => (dsh === undefined ? { upstream } : { dsh })

export function GroupForm({ group, choices, onDone }: GroupFormProps) {
  const { t, store } = useView()
  const words = t.groups
  const { run, error, isBusy } = useAction()
  const [rows, setRows] = useState(() =>
    (group?.candidates.map(({ candidate }) => candidate) ?? choices.slice(0, 1)).map((candidate, id) => ({
      id,
      candidate,
    })),
  )
  const providers = new Map(
    [...choices, ...rows.map(({ candidate }) => providerOf(candidate))].map((provider) => [
      labelOf(provider),
      provider,
    ]),
  )
  const save = (event: FormEvent<HTMLFormElement>) => {
    const { name = '', strategy, ...fields } = fieldsOf(event)
    const candidates = rows.map(({ id }) =>
      Object.assign({}, providers.get(fields[`provider${id}`] ?? ''), { model: fields[`model${id}`] }),
    )
    const before = group
      ? { strategy: group.strategy, candidates: group.candidates.map(({ candidate }) => candidate) }
      : null
    run(() => store.change('group', { name, group: { strategy, candidates }, before }).then(onDone))
  }
  const addRow = () =>
    setRows([...rows, { id: Math.max(...rows.map(({ id }) => id)) + 1, candidate: choices[0] ?? {} }])
  return (
    <form
      className="wm-card wm-block"
      aria-label={group ? `${t.budgets.edit}: ${group.name}` : words.add}
      onSubmit={save}
    >
      <div className="wm-actions wm-form">
        <Field
          label={t.budgets.name}
          name="name"
          required
          readOnly={group !== undefined}
          defaultValue={group?.name}
        />
        <Select
          label={words.strategy}
          name="strategy"
          defaultValue={group?.strategy}
          options={Object.entries(words.strategies)}
        />
      </div>
      {rows.map((row, index) => (
        <fieldset key={row.id} className="wm-actions wm-form" aria-label={`${words.candidate} ${index + 1}`}>
          <Select
            label={t.usage.by.upstream}
            name={`provider${row.id}`}
            defaultValue={labelOf(providerOf(row.candidate))}
            options={[...providers.keys()].map((name) => [name, name])}
          />
          <Field
            label={t.usage.by.model}
            name={`model${row.id}`}
            placeholder={words.callersModel}
            defaultValue={row.candidate.model}
          />
          <Button
            disabled={index === 0}
            onClick={() => setRows(rows.toSpliced(index, 1).toSpliced(index - 1, 0, row))}
          >
            {words.moveUp}
          </Button>
          <Button disabled={rows.length === 1} onClick={() => setRows(rows.toSpliced(index, 1))}>
            {t.budgets.remove}
          </Button>
        </fieldset>
      ))}
      <div className="wm-actions">
        <Button onClick={addRow}>{words.addCandidate}</Button>
        <Button type="submit" disabled={isBusy}>
          {t.budgets.save}
        </Button>
        <Button onClick={onDone}>{t.budgets.cancel}</Button>
        {group && (
          <ConfirmButton
            label={words.remove}
            confirm={t.budgets.removeForGood}
            disabled={isBusy}
            onConfirm={() => run(() => store.change('group', { name: group.name }).then(onDone))}
          />
        )}
      </div>
      <p className="wm-hint">{words.formHint}</p>
      <Notices notices={[error]} />
    </form>
  )
}
