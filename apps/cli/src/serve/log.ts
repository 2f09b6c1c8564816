import { destination, levels, type Logger, pino } from 'pino'
import { printStatus } from '../terminal.ts'

/** Logs JSON to stderr. At a terminal with no level chosen, it prints only warnings and errors, as plain text. */
export function createLog(level: string | undefined): Logger {
  if (level || !process.stderr.isTTY)
    return pino({ base: undefined, level: level ?? 'info' }, destination(process.stderr.fd))
  return pino({ base: undefined, timestamp: false, level: 'warn' }, { write: printPlainly })
}

function printPlainly(json: string): void {
  const { level, msg, err, ...fields } = JSON.parse(json) as { level: number; msg: string; err?: Error }
  const details = Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`)
  printStatus([level >= levels.values.error! ? 'Error:' : 'Warning:', `${msg}.`, ...details].join(' '))
  if (err?.stack) printStatus(err.stack)
}
