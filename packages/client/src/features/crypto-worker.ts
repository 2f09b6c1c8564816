/** Runs the features' homomorphic computations. A tab uses a web worker, to keep the page responsive. */
export interface CryptoWorker {
  run(feature: string, job: string, args: unknown[]): Promise<unknown>
  close(): void
}

/** Returns a typed stand-in for one feature's jobs, whose methods each run in the worker. */
export function remoteJobs<Jobs extends object>(feature: string, worker: () => CryptoWorker): Jobs {
  return new Proxy({} as Jobs, {
    get(_, job: string) {
      return (...args: unknown[]) => worker().run(feature, job, args)
    },
  })
}
