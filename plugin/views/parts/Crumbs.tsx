import { useView } from '../context.tsx'

interface CrumbsProps {
  label: string
  /** What has been opened, from the outside in. */
  names: string[]
  /** With how many of them stay open. */
  onBack: (depth: number) => void
}

export function Crumbs({ label, names, onBack }: CrumbsProps) {
  const { t } = useView()
  return (
    <nav className="wm-crumbs" aria-label={label}>
      {[t.usage.all, ...names].map((name, depth) => (
        // oxlint-disable-next-line react/no-array-index-key -- a crumb is its depth
        <button
          key={depth}
          type="button"
          className="wm-clip"
          aria-current={depth === names.length}
          onClick={() => onBack(depth)}
        >
          {name}
        </button>
      ))}
    </nav>
  )
}
