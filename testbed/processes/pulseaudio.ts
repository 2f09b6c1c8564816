import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const START_MS = 10_000

export interface PulseAudio {
  /** The environment for a program that should use this PulseAudio. */
  env: NodeJS.ProcessEnv
  stop(): Promise<void>
}

/** A module for a speaker that discards its audio. Rewinds would start it with two seconds of delay. */
export function nullSink(name: string): string {
  return `module-null-sink sink_name=${name} sink_properties=device.description=${name} rate=48000 norewinds=1`
}

/** A module for a microphone that picks up what a sink plays. Browsers do not list a monitor source. */
export function microphoneAt(sink: string): string {
  return `module-remap-source master=${sink}.monitor source_name=microphone`
}

/** Starts a private PulseAudio with these modules and no hardware. It does not outlive this process. */
export async function startPulseAudio(...modules: string[]): Promise<PulseAudio> {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-'))
  const socket = join(folder, 'socket')
  // The socket is loaded last, so that the devices exist once it does.
  const loads = [...modules, `module-native-protocol-unix socket=${socket} auth-anonymous=1`]
  const flags = ['-n', '--daemonize=no', '--use-pid-file=no', '--exit-idle-time=-1', '--realtime=no']
  const child = spawn('pulseaudio', [...flags, ...loads.map((module) => `--load=${module}`)], {
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      XDG_RUNTIME_DIR: folder,
      DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    },
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  let log = ''
  child.stderr.on('data', (text: Buffer) => (log += String(text)))
  const exited = once(child, 'close').catch((error: unknown) => (log += String(error)))
  const kill = (): boolean => child.kill()
  process.once('exit', kill)
  async function stop(): Promise<void> {
    process.off('exit', kill)
    kill()
    await exited
    await rm(folder, { recursive: true })
  }
  for (const start = performance.now(); !existsSync(socket); await sleep(20)) {
    if (child.exitCode === null && performance.now() - start < START_MS) continue
    await stop()
    throw new Error(`PulseAudio did not start: ${log}`)
  }
  return { env: { ...process.env, PULSE_SERVER: `unix:${socket}` }, stop }
}
