// Preloaded into a server and its threads, to list the modules that they load.
import { appendFileSync } from 'node:fs'
import module from 'node:module'

// Node 20, which only chooses the server's Node, has no such hooks.
module.registerHooks?.({
  load(url, context, load) {
    appendFileSync(process.env.MODULE_LIST, `${url}\n`)
    return load(url, context)
  },
})
