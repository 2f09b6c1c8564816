import { fileURLToPath } from 'node:url'

export const WEB_ROOT: string = fileURLToPath(new URL('../../web/dist', import.meta.url))
