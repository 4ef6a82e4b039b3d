import { describe } from 'vitest'
import { sharedOf, START } from '../../proxy/contract/shipping.ts'
import { takeBatch } from '../../proxy/team/postgres/intake.ts'
import { openPostgres } from '../../proxy/team/postgres/migrations.ts'
import { PostgresSource } from '../../proxy/team/postgres/store.ts'
import { atEnd } from './cleanup.ts'
import { settingsWith, tempHome } from './home.ts'
import { hasPostgres, useDatabases } from './postgres.ts'
import { openStore } from './store.ts'

export const batchOf = (records, more) => ({
  home: 'a'.repeat(16),
  stream: 'b',
  after: 0,
  through: START,
  records,
  outdone: [],
  ...more,
})

async function openTeamStore(url, { calendar } = settingsWith().prices) {
  const [database, store] = [await openPostgres(url, 1), new PostgresSource(url, 4)]
  atEnd(() => Promise.all([store.close(), database.close()]))
  return { store, add: (records) => takeBatch(database, 'ann', batchOf(records.map(sharedOf)), calendar, 0) }
}

/** Runs one suite on a home's store and on a collector's. `open` gives an empty one, and what adds to it. The second argument is true for a collector's. */
export function describeOnBothStores(name, suite) {
  const newDatabase = useDatabases()
  describe(`${name}, on SQLite`, () => {
    suite(async () => {
      const store = openStore(tempHome())
      return { store, add: (records) => store.add(records) }
    }, false)
  })
  describe.skipIf(!hasPostgres)(`${name}, on PostgreSQL`, { tags: ['postgres'] }, () => {
    suite(async () => openTeamStore(await newDatabase()), true)
  })
}
