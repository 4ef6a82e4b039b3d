import { CAP_NAME, type Cap } from '../../budgets/cap.ts'
import { type BudgetStatus, NEAR_SHARE } from '../../contract/budgets.ts'
import type { EndpointParts, Endpoints } from '../endpoints.ts'

interface Parts extends EndpointParts {
  statuses: (session?: string) => Promise<BudgetStatus[]>
  cap: Cap | null
}

const shareOf = (spent: unknown, limit: unknown) => (Number(limit) === 0 ? 1 : Number(spent) / Number(limit))

export function statusLineEndpoint({ queries, configuration, statuses, cap }: Parts): Endpoints {
  return {
    async 'status-line'({ session }) {
      const [status, budgets] = await Promise.all([queries.ask('sessionStatus', session), statuses(session)])
      const limits = [
        ...(cap ? [{ name: CAP_NAME, share: shareOf(cap.spent, cap.limit) }] : []),
        ...budgets.flatMap(({ name, level, spent, limit }) =>
          level === 'ok' ? [] : { name, share: shareOf(spent, limit) },
        ),
      ]
      return {
        ...status,
        currency: cap?.currency ?? configuration.settings.currency,
        hideAmounts: configuration.preferences.current.hideAmounts,
        limits: limits.filter(({ share }) => share >= NEAR_SHARE).toSorted((a, b) => b.share - a.share),
        hasWarnings: queries.shortfall().length > 0,
      }
    },
  }
}
