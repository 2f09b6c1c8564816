// Also loaded in browsers, by way of the library.

/** On Node 20, node-seal aborts the process. 24 is the version that the tests run on. */
export const OLDEST_NODE = 24

/** @returns {boolean} */
export function isNodeTooOld() {
  return parseInt(globalThis.process?.versions?.node, 10) < OLDEST_NODE
}
