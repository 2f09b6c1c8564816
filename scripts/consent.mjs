import { createInterface } from 'node:readline/promises'

/**
 * @typedef {object} User
 * @property {boolean} isRoot
 * @property {boolean} hasSudo
 * @property {boolean} isAtTerminal
 * @property {(question: string) => Promise<string>} ask
 */

/**
 * Decides whether system packages may be installed: by root, or through sudo after an explicit yes.
 * @param {string[]} packages
 * @param {User} user
 * @returns {Promise<'as-root' | 'with-sudo' | 'refused'>}
 */
export async function consentToInstall(packages, user) {
  if (user.isRoot) return 'as-root'
  if (!user.isAtTerminal || !user.hasSudo) return 'refused'
  const answer = await user.ask(`Install ${packages.join(', ')} with sudo apt-get? [y/N] `)
  return /^y(es)?$/i.test(answer.trim()) ? 'with-sudo' : 'refused'
}

/**
 * @param {string} question
 * @returns {Promise<string>} Empty after Ctrl-C or Ctrl-D.
 */
export async function askAtTerminal(question) {
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  /** @type {Promise<string>} */
  const abandoned = new Promise((resolve) => terminal.once('close', () => resolve('')))
  const answer = await Promise.race([terminal.question(question).catch(() => ''), abandoned])
  terminal.close()
  return answer
}
