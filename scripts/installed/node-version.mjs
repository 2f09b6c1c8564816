// The library imports this file, so it must also load in a browser.

/** On Node 20, node-seal aborts the process. 24 is the version that the tests run on. */
export const OLDEST_NODE = 24

/** @returns {boolean} */
export function isNodeTooOld() {
  return parseInt(globalThis.process?.versions?.node, 10) < OLDEST_NODE
}
