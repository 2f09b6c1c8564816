import { z } from 'zod'

// Otherwise zod probes `new Function` for its first schema, which the app's content security policy forbids.
z.config({ jitless: true })
