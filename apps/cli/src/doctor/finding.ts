/** What one check found. Whatever is not `ok` says how to mend it. */
export type Finding = { check: string; says: string } & (
  { state: 'ok' | 'skipped' } | { state: 'warning' | 'failed'; remedy: string }
)

export const ok = (check: string, says: string): Finding => ({ check, state: 'ok', says })
export const skipped = (check: string, says: string): Finding => ({ check, state: 'skipped', says })
export const warning = (check: string, says: string, remedy: string): Finding => ({
  check,
  state: 'warning',
  says,
  remedy,
})
export const failed = (check: string, says: string, remedy: string): Finding => ({
  check,
  state: 'failed',
  says,
  remedy,
})

export const TIMEOUT_MS = 8000

/** A server's words reach a terminal here, so they may hold no control character. */
export function formatFinding(finding: Finding): string {
  const line = (state: string, check: string, words: string): string =>
    `${state.padEnd(8)} ${check.padEnd(12)} ${words.replace(/\p{C}/gu, ' ')}`
  const state = finding.state === 'failed' ? 'FAILED' : finding.state
  const remedy = 'remedy' in finding ? [line('', '', finding.remedy)] : []
  return [line(state, finding.check, finding.says), ...remedy].join('\n')
}
