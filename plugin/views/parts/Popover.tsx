import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { useView } from '../context.tsx'
import { Guarded } from './states.tsx'

const GAP = 8
const MARGIN = 12
/** With less room than this above, a panel opens below if there is more. */
const ROOM = 320

interface PopoverProps {
  icon: ReactNode
  /** What the pill reads, with dots between. */
  readings: (string | null | false)[]
  label: string
  className?: string
  children: ReactNode
}

/** A pill in the manner of DSH's own, and the panel that it opens. */
export function Popover({ icon, readings, label, className = '', children }: PopoverProps) {
  const [isOpen, setOpen] = useState(false)
  const trigger = useRef<HTMLButtonElement>(null)
  const shown = readings.filter(Boolean)
  return (
    <span className="wm-anchor">
      <button
        ref={trigger}
        type="button"
        className="wm-pill"
        aria-haspopup="dialog"
        aria-expanded={isOpen}
        aria-label={`${label}: ${shown.join(' · ')}`}
        onClick={() => setOpen(!isOpen)}
      >
        {icon}
        <span className="wm-clip">
          {shown.map((reading, index) => (
            <span key={String(reading)}>
              {index > 0 && <span className="wm-dot"> · </span>}
              {reading}
            </span>
          ))}
        </span>
      </button>
      {isOpen &&
        createPortal(
          <Panel trigger={trigger} label={label} className={className} onClose={() => setOpen(false)}>
            {children}
          </Panel>,
          document.body,
        )}
    </span>
  )
}

interface PanelProps extends Pick<PopoverProps, 'label' | 'className' | 'children'> {
  trigger: { readonly current: HTMLElement | null }
  onClose: () => void
}

function Panel({ trigger, label, className, onClose, children }: PanelProps) {
  const { t } = useView()
  const panel = useRef<HTMLDialogElement>(null)

  useLayoutEffect(() => {
    const [element, anchor] = [panel.current, trigger.current]
    if (!element || !anchor) return undefined
    const place = () => position(element, anchor.getBoundingClientRect())
    const observer = new ResizeObserver(place)
    place()
    element.focus({ preventScroll: true })
    observer.observe(element)
    window.addEventListener('resize', place)
    window.addEventListener('scroll', place, true)
    return () => {
      observer.disconnect()
      window.removeEventListener('resize', place)
      window.removeEventListener('scroll', place, true)
    }
  }, [trigger])

  useEffect(() => {
    const leave = ({ target }: Event) => {
      if (target instanceof Node && !panel.current?.contains(target) && !trigger.current?.contains(target))
        onClose()
    }
    const press = (event: KeyboardEvent) => {
      if (event.key === 'Tab' && panel.current) keepFocusInside(panel.current, event)
      if (event.key !== 'Escape') return
      // DSH stops a running turn on Escape.
      event.stopPropagation()
      onClose()
      trigger.current?.focus()
    }
    document.addEventListener('pointerdown', leave, true)
    window.addEventListener('keydown', press, true)
    return () => {
      document.removeEventListener('pointerdown', leave, true)
      window.removeEventListener('keydown', press, true)
    }
  }, [trigger, onClose])

  // React passes a portal's events up to the composer, which would take the focus.
  const keepToSelf = (event: { stopPropagation(): void }) => event.stopPropagation()
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- these only stop events
    <dialog
      ref={panel}
      open
      tabIndex={-1}
      aria-label={label}
      lang={t.locale}
      className={`wm-panel ${className}`}
      onClick={keepToSelf}
      onMouseDown={keepToSelf}
      onKeyDown={keepToSelf}
    >
      <Guarded>{children}</Guarded>
    </dialog>
  )
}

function position({ style, offsetWidth }: HTMLElement, anchor: DOMRect): void {
  const above = anchor.top - GAP - MARGIN
  const below = window.innerHeight - anchor.bottom - GAP - MARGIN
  const opensAbove = above >= ROOM || above >= below
  style.left = `${Math.max(MARGIN, Math.min(anchor.left, window.innerWidth - MARGIN - offsetWidth))}px`
  style.top = opensAbove ? 'auto' : `${anchor.bottom + GAP}px`
  style.bottom = opensAbove ? `${window.innerHeight - anchor.top + GAP}px` : 'auto'
  style.maxHeight = `${opensAbove ? above : below}px`
}

/** The panel stands at the end of the page, so Tab would otherwise leave for the browser's own controls. */
function keepFocusInside(panel: HTMLElement, event: KeyboardEvent): void {
  const stops = [...panel.querySelectorAll<HTMLElement>('button, a, input, [tabindex]')].filter(
    ({ tabIndex }) => tabIndex >= 0,
  )
  const { activeElement } = document
  const isAtEdge = event.shiftKey
    ? activeElement === stops[0] || activeElement === panel
    : activeElement === (stops.at(-1) ?? panel)
  if (!isAtEdge) return
  event.preventDefault()
  stops.at(event.shiftKey ? -1 : 0)?.focus()
}
