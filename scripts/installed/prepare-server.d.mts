/** Fetches mediasoup's worker unless it is in the cache, and gives the two paths that `startServer` needs. */
export function prepareServer(): Promise<{ workerBin: string; webRoot: string }>
