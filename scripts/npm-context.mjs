// Reads and clears the environment variables that npm sets for the scripts that it runs.
import { realpathSync } from 'node:fs'
import { ROOT } from './paths.mjs'
import { SetupError } from './report.mjs'

/** Settings that belong to one npm command. Those that say how to reach a registry are not among them. */
const COMMAND_SETTINGS =
  /^npm_config_(global|location|prefix|local_prefix|dry_run|json|omit|workspaces?|allow_scripts|install_\w+|package_lock\w*)$/i

/** @returns {boolean} Whether npm is only installing the checkout's dependencies, and needs no package built. */
export function isInstallInCheckout() {
  const { npm_command: command = '', npm_config_local_prefix: project } = process.env
  if (['pack', 'run', 'run-script'].includes(command)) return false
  return project !== undefined && realpathSync(project) === ROOT
}

/** npm passes `--global` to the inner npm that prepares a git clone, which then symlinks that temporary clone. */
export function refuseGlobalInstallFromGit() {
  const isGlobal = process.env.npm_config_global === 'true' || process.env.npm_config_location === 'global'
  const isGitClone = Boolean(process.env._PACOTE_NO_PREPARE_)
  if (!isGlobal || !isGitClone) return
  throw new SetupError(
    'npm cannot install a git URL globally: it would leave a link to a deleted folder. Pack it first:\n\n' +
      '  npm install --global "./$(npm pack --silent <git URL>)"\n',
  )
}

/** Without this, the flags of `npm pack --dry-run` or `npm install --global` reach each npm that setup starts. */
export function forgetOuterNpm() {
  for (const name of Object.keys(process.env)) if (COMMAND_SETTINGS.test(name)) delete process.env[name]
}
