import { z } from 'zod'

// With its first schema, zod's compiler probes `new Function`, which the app's content security policy forbids.
z.config({ jitless: true })
