import { type KeyboardEvent, type PointerEvent, useState } from 'react'

interface Picking {
  name: string
  count: number
  /** What a screen reader says of a mark. */
  textOf: (at: number) => string | undefined
  /** The mark that the keys start from. */
  first?: number
  /** Where the arrow keys go otherwise than to the neighbouring mark. */
  moves?: Record<string, number>
}

/** Makes a chart one stop for the keyboard, in which the keys, the pointer or a finger pick one mark. */
export function usePicker({ name, count, textOf, first = count - 1, moves }: Picking) {
  const [chosen, pick] = useState<number | null>(null)
  const within = (at: number) => Math.min(Math.max(at, 0), count - 1)
  const index = within(chosen ?? first)
  const page = Math.ceil(count / 20)
  const steps: Record<string, number | undefined> = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -page,
    PageDown: page,
    Home: -count,
    End: count,
    ...moves,
  }
  const props = {
    role: 'slider',
    tabIndex: 0,
    'aria-label': name,
    'aria-valuemin': 0,
    'aria-valuemax': count - 1,
    'aria-valuenow': index,
    'aria-valuetext': textOf(index),
    onFocus: () => pick((at) => at ?? first),
    onBlur: () => pick(null),
    // A finger leaves as soon as it is lifted, and its reading has to stay.
    onPointerLeave: ({ pointerType }: PointerEvent) => pointerType === 'touch' || pick(null),
    onKeyDown(event: KeyboardEvent) {
      const step = steps[event.key]
      if (step === undefined) return
      event.preventDefault()
      pick(within(index + step))
    },
  }
  return { index, picked: chosen === null ? null : index, pick, props }
}
