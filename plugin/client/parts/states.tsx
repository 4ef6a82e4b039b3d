import type { ReactNode } from 'react'
import { useView } from '../context.tsx'
import { Boundary } from './Boundary.tsx'

// What stands in for a view that has no data yet, or has failed.

export function Waiting({ failed }: { failed: boolean }) {
  const { t } = useView()
  return <p className="wm-empty">{failed ? t.notices.unavailable : t.loading}</p>
}

export function Guarded({ children }: { children: ReactNode }) {
  return <Boundary fallback={<p className="wm-empty">{useView().t.viewFailed}</p>}>{children}</Boundary>
}
