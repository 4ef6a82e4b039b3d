import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { chromium } from 'playwright-core'
import { findProgram } from './tools.ts'

export const CHROMIUM = process.env.CHROMIUM ?? findProgram('chromium', 'google-chrome', 'chromium-browser')

export function launchBrowser() {
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1']
  return chromium.launch({ executablePath: CHROMIUM, args })
}

/** Sets a page's clock going with the one that `clockAt` gave a process. */
export const shiftClock = (page, { TEST_CLOCK_SHIFT_MS }) =>
  page.addInitScript(`{ const now = Date.now; Date.now = () => now() + ${TEST_CLOCK_SHIFT_MS} }`)

/** What axe finds in our views. Pills keep the colour of DSH's own, which is below its contrast rule. */
export async function accessibilityFaults(page) {
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'))
  const { violations } = await page.evaluate(() =>
    window.axe.run(
      { include: ['.wm-anchor, .wm-panel, .wm-above, .wm-settings, .wm-usage'] },
      { rules: { region: { enabled: false } } },
    ),
  )
  const faults = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, html }) => ({ id, target: target.join(), html })),
  )
  const isInPill = (target) =>
    page.locator(target).evaluate((element) => element.closest('.wm-pill') !== null)
  const excused = await Promise.all(
    faults.map(async ({ id, target }) => id === 'color-contrast' && (await isInPill(target))),
  )
  return faults.filter((_, index) => !excused[index])
}

/** A panel's labels and values. */
export function rowsIn(panel) {
  return panel
    .locator('dl > div')
    .evaluateAll((rows) =>
      Object.fromEntries(rows.map((row) => [row.firstChild.textContent, row.lastChild.textContent])),
    )
}
