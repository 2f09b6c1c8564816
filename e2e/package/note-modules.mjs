// Preloaded into a server and its threads, to list the modules that they load.
import { appendFileSync } from 'node:fs'
import module from 'node:module'

// The launcher may run on Node 20, which has no such hooks. It only chooses the Node for the server.
module.registerHooks?.({
  load(url, context, load) {
    appendFileSync(process.env.MODULE_LIST, `${url}\n`)
    return load(url, context)
  },
})
