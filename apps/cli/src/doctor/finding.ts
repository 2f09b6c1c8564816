export type Finding = { check: string; says: string } & (
  { state: 'ok' | 'skipped' } | { state: 'warning' | 'failed'; remedy: string }
)

export const ok = (check: string, says: string): Finding => ({ check, state: 'ok', says })
export const skipped = (check: string, says: string): Finding => ({ check, state: 'skipped', says })
export const warning = withRemedy('warning')
export const failed = withRemedy('failed')

function withRemedy(state: 'warning' | 'failed'): (check: string, says: string, remedy: string) => Finding {
  return (check, says, remedy) => ({ check, state, says, remedy })
}

export const TIMEOUT_MS = 8000

/** Control characters are removed, since text from the server reaches a terminal here. */
export function formatFinding(finding: Finding): string {
  const columns = (state: string, check: string, text: string): string =>
    `${state.padEnd(8)} ${check.padEnd(12)} ${text.replace(/\p{C}/gu, ' ')}`
  const state = finding.state === 'failed' ? 'FAILED' : finding.state
  const remedy = 'remedy' in finding ? [columns('', '', finding.remedy)] : []
  return [columns(state, finding.check, finding.says), ...remedy].join('\n')
}
