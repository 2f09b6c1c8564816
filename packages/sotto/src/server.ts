import '#installed/require-node.mjs'

export { prepareServer } from '#installed/prepare-server.mjs'
export { type Server, type ServerOptions, StartError, startServer } from '@sotto/sfu-mixer'
