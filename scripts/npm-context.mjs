// What the npm that started us has left in the environment.
import { realpathSync } from 'node:fs'
import { ROOT } from './paths.mjs'

/** Settings that say what that npm is to do, as opposed to how to reach a registry. */
const ITS_OWN_BUSINESS =
  /^npm_config_(global|location|prefix|local_prefix|dry_run|json|omit|workspaces?|allow_scripts|install_\w+|package_lock\w*)$/i

/** @returns {boolean} Whether npm is only installing the checkout's dependencies, and so wants no package. */
export function isInstallInCheckout() {
  const { npm_command: command = '', npm_config_local_prefix: project } = process.env
  if (['pack', 'run', 'run-script'].includes(command)) return false
  return project !== undefined && realpathSync(project) === ROOT
}

/** Otherwise `npm pack --dry-run` or `npm install --global` would hand its flag on to each npm that we start. */
export function forgetOuterNpm() {
  for (const name of Object.keys(process.env)) if (ITS_OWN_BUSINESS.test(name)) delete process.env[name]
}
