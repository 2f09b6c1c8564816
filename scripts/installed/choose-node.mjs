// The first stage of an installed `sotto`. It runs on the user's Node, fetches a newer Node if that one is too
// old, and prints the path of the Node that bin/sotto should start.
import { existsSync } from 'node:fs'
import { CARRIED } from '../paths.mjs'
import { prepare } from '../prepare.mjs'
import { reportingFailure, SetupError } from '../report.mjs'
import { cachedNode, cachedNodePath } from './cached-node.mjs'
import { isNodeTooOld } from './node-version.mjs'

await reportingFailure(async () => {
  if (!existsSync(CARRIED)) {
    throw new SetupError(
      "This copy was never built, because npm took it from git or packed it with Sotto's scripts turned off. In a " +
        'clone, run `npm pack --ignore-scripts=false`, and install the tarball, which needs no script.',
    )
  }
  if (!isNodeTooOld()) return console.log(process.execPath)
  await prepare([cachedNode])
  console.log(cachedNodePath())
})
