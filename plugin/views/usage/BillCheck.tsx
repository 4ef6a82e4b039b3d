import { type DragEvent, useState } from 'react'
import { InputError } from '../../../proxy/base/errors.ts'
import { MAX_BILL_BYTES } from '../../../proxy/contract/limits.ts'
import { msg } from '../../../proxy/contract/messages/index.ts'
import type { Cost } from '../../../proxy/contract/record.ts'
import type { Difference, Reconciliation } from '../../../proxy/contract/reports.ts'
import { useView } from '../context.tsx'
import { exactCount } from '../format.ts'
import { LISTED, MoneyFormat } from '../money.ts'
import { Button, Dropdown, Notices, Rows } from '../parts/controls.tsx'
import { useAction } from '../parts/use-action.ts'
import { Section, WideTable } from './shared.tsx'

const PAGE = 10
const SIDES = ['billed', 'metered'] as const

export function BillCheck() {
  const { t, store } = useView()
  const { bill } = t.usage
  const { run, error, isBusy } = useAction()
  const [checked, setChecked] = useState<{ file: File; key: string; result: Reconciliation } | null>(null)
  const check = (file: File | undefined, key = '') =>
    run(async () => {
      if (!file) return
      if (key === '') setChecked(null)
      if (file.size > MAX_BILL_BYTES)
        throw new InputError(msg('bill_too_large', { limit: MAX_BILL_BYTES / 2 ** 20 }))
      setChecked({ file, key, result: await store.post('reconcile', { key }, file) })
    })
  // DSH would take a dropped file for an attachment.
  const claim = (event: DragEvent) => {
    event.preventDefault()
    event.stopPropagation()
    if (event.type === 'drop') check(event.dataTransfer.files[0])
  }
  return (
    <Section title={bill.title}>
      <div className="wm-drop" onDragEnter={claim} onDragOver={claim} onDrop={claim}>
        <span>{isBusy ? t.loading : bill.drop}</span>
        <label className="wm-button">
          {bill.choose}
          <input
            type="file"
            accept=".zip,.csv"
            onChange={({ target }) => {
              check(target.files?.[0])
              target.value = ''
            }}
          />
        </label>
      </div>
      <Notices notices={[error]} />
      {checked && checked.result.keys.length > 1 && (
        <Dropdown
          aria-label={bill.key}
          value={checked.key}
          onChange={({ target }) => check(checked.file, target.value)}
          options={[
            ['', bill.allKeys],
            ...checked.result.keys.map(({ mask, name }) => [mask, `${name} (…${mask.slice(-4)})`] as const),
          ]}
        />
      )}
      {checked && <Result {...checked.result} />}
    </Section>
  )
}

/** A bill is shown in its own currency, whichever is chosen. */
function useBillMoney(): (cost: Partial<Cost>) => string {
  const { t, money } = useView()
  return ({ USD = null, CNY = null }) =>
    LISTED.flatMap((wanted) => new MoneyFormat({ ...money.choice, wanted }).exact({ USD, CNY }) ?? []).join(
      ' + ',
    ) || t.unknown
}

function Result({ differences, compared, from, to, unmetered, ...totals }: Reconciliation) {
  const { t, dates } = useView()
  const { bill } = t.usage
  const write = useBillMoney()
  const [limit, setLimit] = useState(PAGE)
  return (
    <>
      <output className={differences.length === 0 ? 'wm-tag wm-cheaper' : 'wm-tag wm-dearer'}>
        {differences.length === 0 ? bill.agree(compared) : bill.differ(differences.length, compared)}
      </output>
      <Rows
        rows={[
          [t.usage.range, `${dates.stamp(Date.parse(from))} – ${dates.stamp(Date.parse(to))}`],
          [bill.billed, write(totals.billed)],
          [bill.metered, write(totals.metered)],
        ]}
      />
      <Notices notices={[unmetered ? t.notices.unmetered(unmetered) : null]} />
      {differences.slice(0, limit).map((difference) => (
        <DifferenceCard key={`${difference.from} ${difference.model}`} {...difference} />
      ))}
      {differences.length > limit && (
        <Button onClick={() => setLimit(limit + 5 * PAGE)}>
          {t.showMore(Math.min(differences.length - limit, 5 * PAGE))}
        </Button>
      )}
    </>
  )
}

function DifferenceCard({ from, to, model, currency, cause, ...sides }: Difference) {
  const { t, dates } = useView()
  const { bill, fields } = t.usage
  const write = useBillMoney()
  return (
    <div className="wm-card">
      <div className="wm-between">
        <span className="wm-strong">{bill.causes[cause]}</span>
        <span className="wm-hint">{`${dates.stamp(Date.parse(from))} – ${dates.stamp(Date.parse(to))}`}</span>
      </div>
      <WideTable
        label={model}
        headings={[model, fields.requests, fields.input, fields.cacheRead, fields.output, fields.cost]}
      >
        {SIDES.map((side) => (
          <tr key={side}>
            <th scope="row">{bill[side]}</th>
            {(['requests', 'input', 'cacheRead', 'output'] as const).map((name) => (
              <td key={name}>{exactCount(sides[side][name])}</td>
            ))}
            <td>{write({ [currency]: sides[side].cost })}</td>
          </tr>
        ))}
      </WideTable>
    </div>
  )
}
