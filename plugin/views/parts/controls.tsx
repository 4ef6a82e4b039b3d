import {
  type ComponentProps,
  type FormEvent,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useState,
} from 'react'
import type { Message } from '../../../proxy/base/errors.ts'
import { say } from '../../../proxy/contract/messages/index.ts'
import { useView } from '../context.tsx'
import { WarningIcon } from './icons.tsx'

export type Row = [label: string, value: ReactNode, key?: string]

/** Rows without a value are left out. */
export function Rows({ rows }: { rows: Row[] }) {
  return (
    <dl className="wm-rows">
      {rows.map(
        ([label, value, key]) =>
          value !== null && (
            <div key={label}>
              <dt>
                {key && <i className={`wm-key wm-${key}`} />}
                {label}
              </dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  )
}

/** The view's own sentences, and the server's messages in the view's language. Each is shown once. */
export function Notices({ notices }: { notices: (Message | string | false | null | undefined)[] }) {
  const { t, money } = useView()
  const shown = [
    ...new Set(
      notices.flatMap((notice) =>
        !notice ? [] : typeof notice === 'string' ? notice : say(notice, t.language),
      ),
    ),
  ]
  return shown.length === 0 ? null : (
    <ul className="wm-notices">
      {shown.map((notice) => (
        <li key={notice}>
          <WarningIcon />
          <span>{money.maskedIn(notice)}</span>
        </li>
      ))}
    </ul>
  )
}

interface SwitchProps {
  label: string
  hint: ReactNode
  isOn: boolean
  isLocked?: boolean
  onChange: (isOn: boolean) => void
}

export function SwitchRow({ label, hint, isOn, isLocked, onChange }: SwitchProps) {
  const id = useId()
  return (
    <div className="wm-setting">
      <div>
        <div className="wm-strong" id={id}>
          {label}
        </div>
        <div className="wm-hint">{hint}</div>
      </div>
      <button
        type="button"
        role="switch"
        className="wm-switch"
        aria-checked={isOn}
        disabled={isLocked}
        aria-labelledby={id}
        onClick={() => onChange(!isOn)}
      />
    </div>
  )
}

interface TabsProps<Key extends string> {
  label: string
  tabs: { key: Key; label: string }[]
  selected: Key
  panelId: string
  onSelect: (key: Key) => void
}

export function Tabs<Key extends string>({ label, tabs, selected, panelId, onSelect }: TabsProps<Key>) {
  const move = (event: KeyboardEvent<HTMLElement>, from: number) => {
    const targets: Record<string, number | undefined> = {
      ArrowLeft: from - 1,
      ArrowRight: from + 1,
      Home: 0,
      End: -1,
    }
    const target = targets[event.key]
    if (target === undefined) return
    event.preventDefault()
    const index = (target + tabs.length) % tabs.length
    onSelect(tabs[index]?.key ?? selected)
    event.currentTarget.parentElement?.querySelectorAll('button')[index]?.focus()
  }
  return (
    <div className="wm-tabs" role="tablist" aria-label={label}>
      {tabs.map((tab, index) => (
        <button
          key={tab.key}
          type="button"
          role="tab"
          aria-selected={tab.key === selected}
          aria-controls={panelId}
          tabIndex={tab.key === selected ? 0 : -1}
          onClick={() => onSelect(tab.key)}
          onKeyDown={(event) => move(event, index)}
        >
          {tab.label}
        </button>
      ))}
    </div>
  )
}

interface ChoicesProps<Key extends string> {
  label: string
  choices: [key: Key, label: string][]
  chosen: Key
  onChoose: (key: Key) => void
}

export function Choices<Key extends string>({ label, choices, chosen, onChoose }: ChoicesProps<Key>) {
  return (
    <fieldset className="wm-filters" aria-label={label}>
      {choices.map(([key, text]) => (
        <button key={key} type="button" aria-pressed={key === chosen} onClick={() => onChoose(key)}>
          {text}
        </button>
      ))}
    </fieldset>
  )
}

interface ShowMoreProps<Item> {
  items: Item[]
  limit: number
  /** Stands below the items, beside the button. */
  aside?: string
  children: (shown: Item[]) => ReactNode
}

/** The first of a list, and a button for the rest. The button stays, so that it keeps the focus. */
export function ShowMore<Item>({ items, limit, aside, children: draw }: ShowMoreProps<Item>) {
  const { t } = useView()
  const [isAll, setAll] = useState(false)
  return (
    <>
      {draw(isAll ? items : items.slice(0, limit))}
      <div className="wm-bar-row">
        {aside && <span className="wm-hint">{aside}</span>}
        {items.length > limit && (
          <button
            type="button"
            className="wm-more wm-hint"
            aria-expanded={isAll}
            onClick={() => setAll(!isAll)}
          >
            {isAll ? t.profile.fewer : t.showMore(items.length - limit)}
          </button>
        )}
      </div>
    </>
  )
}

export function Button(props: ComponentProps<'button'>) {
  return <button type="button" className="wm-button" {...props} />
}

export function Field({ label, ...input }: { label: string } & ComponentProps<'input'>) {
  return (
    <label>
      {label}
      <input className="wm-field" {...input} />
    </label>
  )
}

interface SelectProps extends ComponentProps<'select'> {
  options: (readonly [value: string, text: string])[]
}

/** Without a label in view, so it needs an `aria-label`. */
export function Dropdown({ options, ...select }: SelectProps) {
  return (
    <select className="wm-field" {...select}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  )
}

export function Select({ label, ...select }: SelectProps & { label: string }) {
  const id = useId()
  return (
    <label>
      <span id={id}>{label}</span>
      <Dropdown aria-labelledby={id} {...select} />
    </label>
  )
}

/** Keeps a form from leaving the page, and gives the fields that are filled in. */
export function fieldsOf(event: FormEvent<HTMLFormElement>): Record<string, string | undefined> {
  event.preventDefault()
  const entries = [...new FormData(event.currentTarget)]
  return Object.fromEntries(
    entries.flatMap(([name, value]) =>
      typeof value === 'string' && value.trim() !== '' ? [[name, value.trim()]] : [],
    ),
  )
}

interface ConfirmProps {
  label: string
  /** Where several such buttons have one label. */
  name?: string
  confirm: string
  warning?: string | null
  disabled: boolean
  onConfirm: () => void
}

/** For what cannot be undone: the first click only asks. */
export function ConfirmButton({ label, name, confirm, warning, disabled, onConfirm }: ConfirmProps) {
  const { t } = useView()
  const [isAsking, setAsking] = useState(false)
  if (!isAsking)
    return (
      <Button aria-label={name && `${label}: ${name}`} onClick={() => setAsking(true)}>
        {label}
      </Button>
    )
  // Keeping it comes first, so that the second half of a double click lands there.
  return (
    <span className="wm-actions">
      <Button onClick={() => setAsking(false)}>{t.budgets.keep}</Button>
      <Button disabled={disabled} onClick={onConfirm}>
        {confirm}
      </Button>
      <Notices notices={[warning]} />
    </span>
  )
}
