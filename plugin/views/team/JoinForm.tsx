import { type ComponentProps, type FormEvent, useState } from 'react'
import { isLoopback } from '../../../proxy/base/loopback.ts'
import { entryFor, labelIn, meaningsOf, sharedLabels, shortLabel } from '../../../proxy/contract/projects.ts'
import type { Membership } from '../../../proxy/contract/team.ts'
import { useView } from '../context.tsx'
import { Button, ConfirmButton, Field, fieldsOf, Notices } from '../parts/controls.tsx'
import { useAction } from '../parts/use-action.ts'

/** Joins a team, or changes what is shared with it. */
export function JoinForm({ membership, onDone }: { membership: Membership; onDone: () => void }) {
  const { t, store } = useView()
  const words = t.team
  // What the form began with, whatever has been saved elsewhere since.
  const [team] = useState(membership.team)
  const unsent = membership.team?.backlog?.records
  const { run, error, isBusy } = useAction()
  const [url, setUrl] = useState(team?.url ?? '')
  const [isAll, setAll] = useState(team?.projects === 'all')
  const [toolNames, setToolNames] = useState(Boolean(team?.toolNames))
  const chosen = Array.isArray(team?.projects) ? team.projects : []
  const known = membership.projects
  // A box stands for one label, or for an entry of the config that names none yet.
  const shared = sharedLabels(chosen, known)
  const boxes = [
    ...known.map((label) => ({ entry: entryFor(label), isTicked: shared.includes(label) })),
    ...chosen
      .filter((entry) => meaningsOf(entry, known).length === 0)
      .map((entry) => ({ entry, isTicked: true })),
  ]
  const save = (event: FormEvent<HTMLFormElement>) => {
    const given = new FormData(event.currentTarget).getAll('project')
    // In the config's order, so that an untouched list is no change.
    const ticked = [
      ...chosen.filter((entry) => given.includes(entry)),
      ...given.filter((entry) => !chosen.some((other) => other === entry)),
    ]
    const { key, others = '', allowHttp } = fieldsOf(event)
    const projects = isAll
      ? 'all'
      : [...ticked, ...others.split(/[,，]/).filter((name) => name.trim() !== '')]
    run(() =>
      store
        .change('join-team', {
          url: url.trim(),
          key,
          projects,
          allowHttp: allowHttp !== undefined,
          toolNames,
          before: team ?? undefined,
        })
        .then(onDone),
    )
  }
  return (
    <form className="wm-card wm-block" aria-label={team ? words.change : words.join} onSubmit={save}>
      <div className="wm-actions wm-form wm-long-fields">
        <Field
          label={words.url}
          type="url"
          required
          placeholder="https://"
          value={url}
          onChange={({ target }) => setUrl(target.value)}
        />
        <Field
          label={words.key}
          name="key"
          type="password"
          autoComplete="off"
          required={url !== team?.url}
          placeholder={url === team?.url ? words.keyKept : 'wmk-…'}
        />
      </div>
      {/^http:/i.test(url) && !isLoopback(URL.parse(url)?.hostname ?? 'localhost') && (
        <Tick label={words.allowHttp} name="allowHttp" defaultChecked={team?.allowHttp} />
      )}
      <fieldset className="wm-block" aria-label={words.projects}>
        <span>
          <span className="wm-strong">{words.projects}</span>{' '}
          <span className="wm-hint">{words.historyHint}</span>
        </span>
        <Tick label={words.allProjects} checked={isAll} onChange={({ target }) => setAll(target.checked)} />
        {!isAll && (
          <>
            <div className="wm-actions wm-ticks">
              {boxes.map(({ entry, isTicked }) => (
                <Tick
                  key={entry}
                  label={shortLabel(labelIn(entry), known)}
                  title={labelIn(entry)}
                  name="project"
                  value={entry}
                  defaultChecked={isTicked}
                />
              ))}
            </div>
            <div className="wm-actions wm-form wm-long-fields">
              <Field label={words.otherProjects} name="others" />
            </div>
          </>
        )}
      </fieldset>
      <div>
        <Tick
          label={words.toolNames}
          checked={toolNames}
          onChange={({ target }) => setToolNames(target.checked)}
        />
        <span className="wm-hint">{words.toolNamesHint}</span>
      </div>
      {/* The sample is of the saved choice, and must not stand for another. */}
      <SharedFields
        {...membership}
        sample={toolNames === Boolean(team?.toolNames) ? membership.sample : null}
      />
      <div className="wm-actions">
        <Button type="submit" disabled={isBusy}>
          {team ? t.budgets.save : words.join}
        </Button>
        <Button onClick={onDone}>{t.budgets.cancel}</Button>
        {team && (
          <ConfirmButton
            label={words.leave}
            confirm={words.leaveForGood}
            warning={unsent ? words.unsent(unsent) : null}
            disabled={isBusy}
            onConfirm={() => run(() => store.change('leave-team', {}).then(onDone))}
          />
        )}
      </div>
      <Notices notices={[error]} />
    </form>
  )
}

function Tick({ label, title, ...input }: { label: string } & ComponentProps<'input'>) {
  return (
    <label className="wm-tick" title={title}>
      <input type="checkbox" {...input} />
      {label}
    </label>
  )
}

function SharedFields({ fields, sample }: Membership) {
  const words = useView().t.team
  return (
    <div>
      <span className="wm-strong">{words.fields}</span> <span className="wm-hint">{words.fieldsHint}</span>
      <pre>{fields.join(', ')}</pre>
      {sample && (
        <details>
          <summary>{words.sample}</summary>
          <pre>{JSON.stringify(sample, null, 2)}</pre>
        </details>
      )}
    </div>
  )
}
