import '#installed/require-node.mjs'

export { type LocalAudio, nodePlatform } from '@sotto/client/node'
