import { resample } from '@sotto/audio'
import { type MeetingView, Participant } from '@sotto/client'
import { type LocalAudio, nodePlatform } from '@sotto/client/node'
import { nameProblem, parseInvite, type SuiteName } from '@sotto/protocol'
import { type AudioClip, checkWritable, firstNameLike, readWavFile } from '../files.ts'
import { CommandError, printStatus } from '../terminal.ts'
import { MeetingRecording } from './meeting-recording.ts'
import { watchForEmptyMeeting } from './watch-for-empty-meeting.ts'
import { isFree } from './wav-file-writer.ts'

/** Silence after the file, so that its last frames are mixed before the bot leaves. */
const TAIL_SECONDS = 0.5

export interface BotOptions {
  name: string
  play?: string
  record?: string
  loop?: boolean
  duration?: number
  alone: number
  suite?: SuiteName
}

export async function bot(
  link: string,
  { name, play, record, loop = false, duration, alone, suite }: BotOptions,
): Promise<void> {
  const invite = parseInvite(link)
  const problem = nameProblem(name)
  if (problem) throw new CommandError(problem)
  if (record) await checkWritable(firstNameLike(record, isFree))

  const done = Promise.withResolvers<void>()
  const recording = record ? new MeetingRecording(record, done.reject) : undefined
  const onPlayed = (): void => {
    printStatus(`Finished playing ${play}.`)
    if (!record) done.resolve()
  }
  const platform = await nodePlatform({
    microphone: play ? playerOf(await readWavFile(play), loop, onPlayed) : undefined,
    speaker: (tick, samples, settings) => recording?.add(tick, samples, settings),
  })

  const participant = Participant.join(platform, invite, { name, bot: true })
  // The handlers stay installed: Ctrl-C arrives twice under npm, and the second must not abort the shutdown.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, done.resolve)
  let printed: string | undefined
  let admitted = false
  participant.subscribe(() => {
    const status = describe(participant.view)
    if (status && status !== printed) printStatus((printed = status))
    const { phase, settings } = participant.view
    if (suite && settings && settings.suite !== suite)
      return done.reject(new CommandError(`This meeting uses the suite ${settings.suite}, not ${suite}.`))
    if (phase === 'over') done.resolve()
    if (phase !== 'joined') recording?.interrupt()
    if (phase !== 'joined' || admitted) return
    admitted = true
    if (duration) setTimeout(done.resolve, 1000 * duration).unref()
    if (!record && !loop) return
    watchForEmptyMeeting(platform, participant, 1000 * alone, () => {
      printStatus(`Leaving, because nobody but bots has been in the meeting for ${alone} s.`)
      done.resolve()
    })
  })

  await done.promise.finally(() => {
    participant.leave()
    recording?.finish()
  })
  const { reason, message } = participant.view.ending!
  if (reason !== 'left' && !(reason === 'ended' && admitted)) throw new CommandError(message)
  printStatus(message)
}

function describe(view: MeetingView): string | undefined {
  const { phase, hostAway, early, sound, serverStopping, cutOff } = view
  if (phase === 'waiting' && early) return 'This meeting is not running. Waiting for its host to open it.'
  if (phase === 'waiting') return hostAway ? 'Waiting for the host to come back.' : 'Waiting to be admitted.'
  if (phase === 'reconnecting') return 'The connection was lost. Trying again.'
  if (phase !== 'joined' || sound === 'connecting') return undefined
  if (cutOff) return 'This server has lost touch with the others, and mixes only its own people.'
  if (serverStopping) return 'The server is about to stop.'
  if (sound === 'no-key') return "The meeting's current key has not arrived, so nothing can be heard."
  return sound === 'garbled' ? 'The sound that arrives fails its checks, and is left out.' : 'In the meeting.'
}

function playerOf(clip: AudioClip, loop: boolean, onPlayed: () => void): LocalAudio['microphone'] {
  let samples: Float32Array | undefined
  let position = 0
  let finished = false
  return (block, { sampleRate }) => {
    samples ??= resample(clip.samples, clip.sampleRate, sampleRate)
    for (let i = 0; i < block.length; i++, position++)
      block[i] = samples[loop ? position % samples.length : position] ?? 0
    if (loop || finished || position < samples.length + TAIL_SECONDS * sampleRate) return
    finished = true
    onPlayed()
  }
}
