import type { ComponentType } from 'react'
import { ActivityLine } from './ActivityLine.tsx'
import { type Environment, ViewProvider } from './context.tsx'
import { Boundary } from './parts/Boundary.tsx'
import { PeriodPill, SessionPill } from './SessionPill.tsx'
import { SettingsSection } from './SettingsSection.tsx'
import type { InputDockProps } from './slots.ts'
import { Cell, Store } from './store.ts'
import controls from './styles/controls.css'
import panel from './styles/panel.css'
import pills from './styles/pills.css'
import tasks from './styles/tasks.css'
import { en } from './text/en.ts'
import { zh } from './text/zh.ts'
import { TurnPill } from './TurnPill.tsx'

interface Context {
  effect(setUp: () => () => void): void
  inject(services: ['locale'], use: (context: Context & { locale: Locale }) => void): void
  slots: {
    inject(name: string, register: () => unknown): void
    register<Props>(
      options: { name: string; id: string; order: number; label?: string },
      view: ComponentType<Props>,
    ): unknown
  }
}

interface Locale {
  getSnapshot(): { active: string }
  subscribe(listener: () => void): () => void
}

export const inject = ['slots']

function AboveComposer(props: InputDockProps) {
  return props.session?.blank ? <PeriodPill {...props} /> : <ActivityLine {...props} />
}

export function apply(ctx: Context): void {
  const environment: Environment = { store: new Store(), text: new Cell(en) }
  ctx.effect(() => environment.store.connect())
  ctx.effect(() => {
    const style = Object.assign(document.createElement('style'), {
      textContent: pills + panel + controls + tasks,
    })
    document.head.append(style)
    return () => style.remove()
  })
  ctx.inject(['locale'], (inner) => {
    const follow = () => environment.text.set(inner.locale.getSnapshot().active.startsWith('zh') ? zh : en)
    follow()
    inner.effect(() => inner.locale.subscribe(follow))
  })

  // A view whose slot this DSH lacks is never mounted, and the others do not mind.
  function mount<Props extends object>(
    name: string,
    order: number,
    View: ComponentType<Props>,
    label?: string,
  ): void {
    const Guarded = (props: Props) => (
      <Boundary>
        <ViewProvider {...environment}>
          <View {...props} />
        </ViewProvider>
      </Boundary>
    )
    ctx.slots.inject(name, () =>
      ctx.slots.register({ name, id: 'wiremeter', order, ...(label !== undefined && { label }) }, Guarded),
    )
  }
  mount('conversation.composer.dock', 2, SessionPill)
  mount('conversation.input.dock', -10, AboveComposer)
  mount('conversation.chat.turnTail', 100, TurnPill)
  mount('settings.section', 60, SettingsSection, en.name)
}
