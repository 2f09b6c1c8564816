import { fileURLToPath } from 'node:url'

/** The folder of the built web app. */
export const WEB_ROOT: string = fileURLToPath(new URL('../../web/dist', import.meta.url))
