import type { ReactNode } from 'react'
import { usePicker } from '../parts/use-picker.ts'

export interface Bar {
  /** What it says when it is pointed at. */
  label: string
  /** Stacked from the bottom. */
  parts: { size: number; tone: string }[]
}

export interface BarsProps {
  name: string
  bars: Bar[]
  /** Spread evenly below the bars. */
  ticks: string[]
  /** Stands above the bars while none is pointed at. */
  caption: string
}

export const heightOf = ({ parts }: Bar) => parts.reduce((sum, { size }) => sum + size, 0)

interface ChartProps extends BarsProps {
  className: string
  /** How many marks a column has. */
  step?: number
  /** Draws one mark, which has to take `props`. */
  children: (bar: Bar, mark: { at: number; tallest: number; props: object }) => ReactNode
}

/** The pointer and the arrow keys pick one of its marks. */
export function Chart({ name, bars, ticks, caption, className, step = 1, children: draw }: ChartProps) {
  const {
    picked,
    pick,
    props: chart,
  } = usePicker({
    name,
    count: bars.length,
    textOf: (at) => bars[at]?.label,
    moves: { ArrowLeft: -step, ArrowRight: step },
  })
  const mark = (at: number) => ({
    'data-picked': at === picked || undefined,
    onPointerEnter: () => pick(at),
  })
  const readout = picked === null ? undefined : bars[picked]?.label
  const tallest = Math.max(...bars.map(heightOf)) || 1
  return (
    <div className="wm-chart">
      <div className="wm-hint wm-clip wm-readout">{readout ?? caption}</div>
      <div className={className} {...chart}>
        {bars.map((bar, at) => draw(bar, { at, tallest, props: mark(at) }))}
      </div>
      <div className="wm-between wm-hint" aria-hidden="true">
        {ticks.map((tick) => (
          <span key={tick}>{tick}</span>
        ))}
      </div>
    </div>
  )
}

export function Bars(chart: BarsProps) {
  return (
    <Chart {...chart} className="wm-bars">
      {({ label, parts }, { tallest, props }) => (
        <div key={label} {...props}>
          {parts.map(
            ({ size, tone }) =>
              size > 0 && (
                <i key={tone} className={`wm-${tone}`} style={{ height: `${(size / tallest) * 100}%` }} />
              ),
          )}
        </div>
      )}
    </Chart>
  )
}

export function Legend({ entries }: { entries: Record<string, string> }) {
  return (
    <div className="wm-actions wm-hint">
      {Object.entries(entries).map(([tone, label]) => (
        <span key={tone}>
          <i className={`wm-key wm-${tone}`} />
          {label}
        </span>
      ))}
    </div>
  )
}
