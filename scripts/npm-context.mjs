// What the npm that started us has left in the environment.
import { realpathSync } from 'node:fs'
import { ROOT } from './paths.mjs'
import { SetupError } from './report.mjs'

/** Settings that say what that npm is to do, as opposed to how to reach a registry. */
const ITS_OWN_BUSINESS =
  /^npm_config_(global|location|prefix|local_prefix|dry_run|json|omit|workspaces?|allow_scripts|install_\w+|package_lock\w*)$/i

/** @returns {boolean} Whether npm is only installing the checkout's dependencies, and so wants no package. */
export function isInstallInCheckout() {
  const { npm_command: command = '', npm_config_local_prefix: project } = process.env
  if (['pack', 'run', 'run-script'].includes(command)) return false
  return project !== undefined && realpathSync(project) === ROOT
}

/** npm hands `--global` on to the npm that prepares a git clone, which then installs a link to that temporary clone. */
export function refuseGlobalInstallFromGit() {
  const {
    npm_config_global: isGlobal,
    npm_config_location: location,
    _PACOTE_NO_PREPARE_: clone,
  } = process.env
  if (!clone || (isGlobal !== 'true' && location !== 'global')) return
  throw new SetupError(
    'npm cannot install a git URL globally: it would leave a link to a deleted folder. Pack it first:\n\n' +
      '  npm install --global "./$(npm pack --silent <git URL>)"\n',
  )
}

/** Otherwise `npm pack --dry-run` or `npm install --global` would hand its flag on to each npm that we start. */
export function forgetOuterNpm() {
  for (const name of Object.keys(process.env)) if (ITS_OWN_BUSINESS.test(name)) delete process.env[name]
}
