import { type KeyboardEvent, useState } from 'react'
import { useView } from '../context.tsx'
import { compactCount, shareOf } from '../format.ts'
import type { MoneyFormat } from '../money.ts'
import { Crumbs } from '../parts/Crumbs.tsx'
import { usePicker } from '../parts/use-picker.ts'
import type { Part } from './parts.ts'

/** As shares of the height: a lower cell could not be seen, and a lower one than the second has no room for text. */
const [MIN_DRAWN, MIN_LABELLED] = [0.002, 0.045]

interface Cell {
  part: Part
  /** The labels from its kind down to itself. */
  path: string[]
  top: number
  height: number
}

function cellsOf(parts: Part[], above: string[], from: number, whole: number, money: MoneyFormat): Cell[] {
  let next = from
  return parts.flatMap((part) => {
    const [path, top, height] = [[...above, part.label], next, money.size(part.cost) / whole]
    next += height
    return height >= MIN_DRAWN
      ? [{ part, path, top, height }, ...cellsOf(part.inner, path, top, whole, money)]
      : []
  })
}

/** A column for each level, in which a part is as high as it is dear. A part with inner ones opens to the full height. */
export function Icicle({ tree, spent }: { tree: Part[]; spent: number }) {
  const { t, money } = useView()
  const [wanted, setWanted] = useState<string[]>([])
  // What was opened may be missing from another range.
  const opened: Part[] = []
  for (const label of wanted) {
    const part = (opened.at(-1)?.inner ?? tree).find((one) => one.label === label)
    if (!part || money.size(part.cost) === 0) break
    opened.push(part)
  }
  const [root, names] = [opened.at(-1), opened.map(({ label }) => label)]
  const above = names.slice(0, -1)
  const cells = cellsOf(root ? [root] : tree, above, 0, root ? money.size(root.cost) : spent, money)
  const columns = Math.max(...cells.map(({ path }) => path.length)) - above.length
  const textOf = (at: number) => {
    const { path, part } = cells[at] ?? {}
    if (!part) return undefined
    const tokens = part.tokens > 0 && `${compactCount(part.tokens)} tok`
    const figures = [money.brief(part.cost), shareOf(part.cost, spent, money), tokens]
    return [path?.join(' › '), ...figures].filter(Boolean).join(' · ')
  }
  const { index, picked, pick, props } = usePicker({
    name: t.profile.icicle,
    count: cells.length,
    textOf,
    first: 0,
  })
  const open = (cell = cells[index]) => {
    if (!cell?.part.inner.length) return
    setWanted(cell.part === root ? above : cell.path)
    pick(0)
  }
  const chart = {
    ...props,
    onClick: () => open(),
    onKeyDown: (event: KeyboardEvent) => (event.key === 'Enter' ? open() : props.onKeyDown(event)),
  }
  return (
    <div className="wm-block">
      <Crumbs label={t.profile.icicle} names={names} onBack={(depth) => setWanted(names.slice(0, depth))} />
      <div className="wm-icicle" {...chart}>
        {cells.map(({ part, path, top, height }, at) => {
          const column = path.length - above.length - 1
          const width = part.inner.length > 0 ? 1 : columns - column
          return (
            <div
              key={path.join('\n')}
              data-wm-kind={part.kind}
              data-picked={at === picked || undefined}
              data-opens={part.inner.length > 0 || undefined}
              style={{
                top: `${top * 100}%`,
                height: `${height * 100}%`,
                left: `${(column / columns) * 100}%`,
                width: `${(width / columns) * 100}%`,
              }}
              onPointerMove={() => pick(at)}
              onPointerDown={() => pick(at)}
            >
              {height >= MIN_LABELLED && <span>{part.label}</span>}
              {height >= 2.2 * MIN_LABELLED && <span>{money.brief(part.cost)}</span>}
            </div>
          )
        })}
      </div>
      <div className="wm-hint wm-reading">{picked === null ? t.profile.icicleHint : textOf(picked)}</div>
    </div>
  )
}
