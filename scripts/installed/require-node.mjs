// The first import of each of the library's entry points, so that it runs before anything that could abort.
import { isNodeTooOld, OLDEST_NODE } from './node-version.mjs'

if (isNodeTooOld()) {
  throw new Error(
    `Sotto's library needs Node ${OLDEST_NODE} or later, and this is ${process.versions.node}. ` +
      'Upgrade Node, or run your script with the Node that `npx sotto prepare` fetches and names.',
  )
}
