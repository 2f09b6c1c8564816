import { type ChildProcess, fork } from 'node:child_process'

/** Runs a module in a process of its own. Disposing of the result ends the process. */
export function forkModule(url: URL, ...args: (string | number)[]): ChildProcess {
  return fork(url, args.map(String))
}

/** The child's next message. Throws if the child exits first. */
export function nextMessage<Message>(child: ChildProcess): Promise<Message> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error('A child process of the benchmark stopped early.'))
    child.once('exit', fail).once('message', (message) => {
      child.off('exit', fail)
      resolve(message as Message)
    })
  })
}

/** For a child process, so that it does not outlive a benchmark that crashes. */
export function exitWithParent(): void {
  process.on('disconnect', () => process.kill(process.pid))
}
