import { useState } from 'react'
import { isEmpty } from '../../../proxy/contract/completeness.ts'
import { DEFAULT_PORT } from '../../../proxy/contract/plugin.ts'
import { Budgets } from '../budgets/Budgets.tsx'
import { useCell, useView } from '../context.tsx'
import { Groups } from '../gateway/Groups.tsx'
import { LISTED } from '../money.ts'
import { useRateNotice } from '../panel/CurrencyTab.tsx'
import { Balances } from '../parts/Balances.tsx'
import { Button, Dropdown, Notices, SwitchRow } from '../parts/controls.tsx'
import { HideAmounts } from '../parts/HideAmounts.tsx'
import { PriceCheck } from '../parts/PriceCheck.tsx'
import { Guarded, Waiting } from '../parts/states.tsx'
import { ProfileSection } from '../profile/places.tsx'
import { CollectorTeam, Team } from '../team/Team.tsx'
import { BillCheck } from './BillCheck.tsx'
import { Breakdown } from './Breakdown.tsx'
import { CacheBreaks } from './CacheBreaks.tsx'
import { Cards } from './Cards.tsx'
import { Connect } from './Connect.tsx'
import { DeleteRecords } from './DeleteRecords.tsx'
import { Trend, Year } from './History.tsx'
import { PriceForm } from './PriceForm.tsx'
import { LiveList } from './Requests.tsx'
import { type DateRange, isBackwards, useReport } from './shared.tsx'
import { Speed } from './Speed.tsx'
import { Windows } from './Windows.tsx'

const ALL_TIME: DateRange = { from: '', to: '' }

/** The same page in DSH's Settings and as the dashboard. */
export function UsagePage({ isInDsh = true }: { isInDsh?: boolean }) {
  const { t, store, overview, preferences, money } = useView()
  const { failed } = useCell(store.overview)
  const saveFailed = useCell(store.saveFailed)
  const noRate = useRateNotice()
  return (
    <div className="wm-usage" lang={t.locale}>
      <div className="wm-bar-row">
        <div>
          <h1>{isInDsh ? t.usage.title : t.name}</h1>
          <div className="wm-hint">{overview && t.usage.zone(overview.timeZone)}</div>
        </div>
        <div className="wm-actions">
          <Dropdown
            aria-label={t.usage.currency}
            value={money.choice.wanted}
            onChange={({ target }) => void store.choose({ currency: target.value })}
            options={[...LISTED, ...preferences.conversions].map((code) => [code, code])}
          />
          <Button onClick={() => store.refresh()}>{t.usage.refresh}</Button>
        </div>
      </div>
      <Notices
        notices={[
          failed && overview && t.usage.unreachable,
          saveFailed && t.notices.saveFailed,
          preferences.paused && t.usage.meteringOff,
          noRate,
          ...(overview?.problems.map(({ detail }) => detail) ?? []),
        ]}
      />
      <Guarded>{overview ? <Reports isInDsh={isInDsh} /> : <Waiting failed={failed} />}</Guarded>
      <div className="wm-card wm-block">
        {!overview?.isCollector && (
          <SwitchRow
            label={t.usage.metering}
            hint={
              overview?.mayPause === false
                ? t.budgets.noPause
                : preferences.paused
                  ? t.usage.meteringOff
                  : t.usage.meteringOn
            }
            isLocked={overview?.mayPause === false}
            isOn={!preferences.paused}
            onChange={(isOn) => void store.choose({ paused: !isOn })}
          />
        )}
        <HideAmounts />
      </div>
      {overview && (
        <div className="wm-card wm-block">
          <Guarded>
            <Balances />
            <PriceCheck />
          </Guarded>
        </div>
      )}
      <Guarded>
        <DeleteRecords />
      </Guarded>
    </div>
  )
}

function Reports({ isInDsh }: { isInDsh: boolean }) {
  const { t, store, overview } = useView()
  const isCollector = overview?.isCollector === true
  const { data: summary, failed } = useReport('summary')
  const port = useCell(store.feed)?.publicPort
  const [chosen, setRange] = useState(ALL_TIME)
  if (!summary) return <Waiting failed={failed} />
  const range = isBackwards(chosen) ? ALL_TIME : chosen
  const hasRecords = !isEmpty(summary.total)
  // A missing price has its form below, and the problems stand above.
  const told = new Set([
    'no_price',
    'no_rate',
    ...(overview?.problems.map(({ detail }) => detail.code) ?? []),
  ])
  const url = isInDsh ? (port?.url ?? `http://127.0.0.1:${port?.port ?? DEFAULT_PORT}`) : location.origin
  return (
    <Guarded>
      <Notices
        notices={[failed && t.notices.stale, ...summary.details.filter(({ code }) => !told.has(code))]}
      />
      {/* Each section has one place, so that the first record closes no form and hides no new key. */}
      {hasRecords ? <Cards summary={summary} /> : !isCollector && <Connect url={url} isInDsh={isInDsh} />}
      {isCollector && <CollectorTeam isEmpty={summary.total.requests === 0} />}
      <Budgets />
      {hasRecords && (
        <Guarded>
          {summary.unpricedModels.map((entry) => (
            <PriceForm key={`${entry.upstream} ${entry.model}`} {...entry} />
          ))}
          <div className="wm-pair wm-charts">
            <Guarded>
              <Trend summary={summary} />
              <Year summary={summary} />
            </Guarded>
          </div>
          <Windows summary={summary} range={chosen} onRange={setRange} />
          <Breakdown range={range} />
          <ProfileSection query={range} />
          <CacheBreaks range={range} />
          <Speed range={range} />
        </Guarded>
      )}
      {!isCollector && <Team />}
      {!isCollector && <Groups url={url} />}
      {!isInDsh && <LiveList />}
      <BillCheck />
    </Guarded>
  )
}
