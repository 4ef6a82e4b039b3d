import { describeChecks } from '../../../proxy/contract/messages/waste-findings.ts'
import type { Task } from '../../../proxy/contract/widget.ts'
import { useCell, useView } from '../context.tsx'
import { Button, Notices } from '../parts/controls.tsx'
import { useAction } from '../parts/use-action.ts'
import { withCheckedFigures } from './checked-figures.ts'
import { useTaskDetail } from './TaskWorking.tsx'

const LABEL = /^\W*?([\p{L} ]{2,12}[:：])\**(.*)$/u

function Answer({ text, task }: { text: string; task: Task }) {
  const { money } = useView()
  const lines = withCheckedFigures(money.maskedIn(text), task)
    .split('\n')
    .filter((line) => line.trim() !== '')
  return lines.map((line, index) => {
    const [, label, rest = line] = LABEL.exec(line) ?? []
    return (
      // oxlint-disable-next-line react/no-array-index-key -- lines only grow at the end
      <p key={index}>
        <span className="wm-strong">{label}</span>
        {rest}
      </p>
    )
  })
}

/** A model's account of a task. */
export function Explanation({ session, task }: { session: string; task: Task }) {
  const { t, store } = useView()
  const words = t.insight
  const name = { session, turn: task.turn }
  const kept = useTaskDetail(session, task.turn).data?.explanation
  const draft = useCell(store.drafts.of(name))
  const { run, error } = useAction()
  const { call, failure } = draft ?? {}
  const forget = () => store.change('delete-explanation', name).then(() => store.drafts.of(name).set(null))
  // Half an answer must not take the place of a whole one.
  const text = (call ? draft?.text : (kept?.text ?? draft?.text)) ?? ''
  const isOutdated = kept && kept.requests < task.requests && task.turn !== null
  return (
    <div className="wm-explanation">
      <Answer text={text} task={task} />
      <Notices notices={[failure, error]} />
      {failure && <p>{describeChecks(task, t.language)}</p>}
      <div className="wm-actions">
        <Button onClick={() => (call ? call.abort() : void store.drafts.write(name, t.locale))}>
          {call ? t.budgets.cancel : kept ? words.redo : words.explain}
        </Button>
        {kept && !call && <Button onClick={() => run(forget)}>{words.delete}</Button>}
        <span className="wm-hint">
          {text === '' || call ? words.explainHint : isOutdated ? words.outdated : words.byModel}
        </span>
      </div>
    </div>
  )
}
