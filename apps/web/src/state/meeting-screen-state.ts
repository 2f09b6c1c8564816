import {
  createGuestRecord,
  createIdentity,
  type HostRecord,
  mergeRecords,
  Participant,
  type Platform,
  withToken,
  withoutFeatureState,
} from '@sotto/client'
import type { Invite } from '@sotto/protocol'
import { AudioDevices } from '../audio/audio-devices.ts'
import { tabPlatform } from '../workers/platform.ts'
import { ConnectionStatsHistory } from './connection-stats-history.ts'
import { holdHostingLock } from './hosting-lock.ts'
import { lockIdentity } from './identity-lock.ts'
import { isOutdated, noteDeparture } from './reload.ts'
import { hostRecordOf, preferences, serverToken, type VisitRecord, visitRecordOf } from './storage.ts'
import type { StoredValue } from './stored-value.ts'
import { VisitBackup, writeOrWithdraw } from './visit-backup.ts'
import type { MicrophoneOverride, VisitFeature } from './visit-feature.ts'
import { VisitMemory } from './visit-memory.ts'
import { keepAwake } from './wake-lock.ts'

const NO_MICROPHONE = ['refused', 'missing', 'busy']

/** One tab's stay in one meeting, from the lobby on. It owns the devices, and stores what a reload needs. */
export class MeetingScreenState {
  readonly devices = new AudioDevices()
  readonly invite: Invite
  /** The meeting was not running when this tab looked, and its user has chosen to wait. */
  readonly joinsEarly: boolean
  hostRecord: HostRecord | undefined
  hostRecordUnsaved = false
  /** This person has just typed a token for the server. */
  triedToken = false
  #chatDraft = ''
  monitor: ConnectionStatsHistory | undefined
  readonly #features: readonly VisitFeature[]
  readonly #storage: { visit: StoredValue<VisitRecord>; host: StoredValue<HostRecord> }
  readonly #backup: VisitBackup
  readonly #memory: VisitMemory
  readonly #ended = new AbortController()
  #saved: VisitRecord
  /** From then on another tab may carry on, and this one must not overwrite its backup. */
  #hasEnded = false
  #participant: Participant | undefined
  #unsubscribes: (() => void)[] = []

  constructor(features: readonly VisitFeature[], invite: Invite, record?: HostRecord, joinsEarly = false) {
    this.#features = features
    this.invite = invite
    this.hostRecord = record
    this.joinsEarly = joinsEarly
    this.#storage = { visit: visitRecordOf(invite.meeting), host: hostRecordOf(invite.meeting) }
    const name = invite.name ?? preferences.read()?.name ?? ''
    const first = { version: 1, guest: createGuestRecord(), name, muted: false, joined: false } as const
    this.#saved = { ...(this.#storage.visit.read() ?? first), host: record !== undefined }
    this.#memory = new VisitMemory(invite.meeting, record !== undefined)
    this.#backup = new VisitBackup(invite.meeting, this.#saved.guest.identity)
  }

  get saved(): VisitRecord {
    return this.#saved
  }

  /** It outlasts the screen, which a change of language or a crash draws afresh. */
  get chatDraft(): string {
    return this.#chatDraft
  }

  keepChatDraft(text: string): void {
    this.#chatDraft = text
  }

  get microphoneOverride(): MicrophoneOverride | undefined {
    const participant = this.#participant
    return participant && this.#features.map((one) => one.microphoneOverride?.(participant)).find(Boolean)
  }

  join(name: string, muted: boolean): Participant {
    const { signal } = this.#ended
    const participant = this.#connect(name, muted || this.devices.view.choices.pushToTalk)
    // Without a microphone, the others must not see this person as ready to speak.
    const muteIfSilent = (): void => {
      if (NO_MICROPHONE.includes(this.devices.view.microphone) && !participant.view.muted)
        participant.setMuted(true)
    }
    muteIfSilent()
    const save = (): void => this.#save(participant, name)
    this.#participant = participant
    this.devices.accept()
    this.devices.retrySpeaker()
    save()
    this.#unsubscribes = [
      participant.subscribe(save),
      this.devices.subscribe(() => signal.aborted || save()),
      this.devices.subscribe(muteIfSilent),
    ]
    for (const feature of this.#features) feature.onJoin?.(participant, this.invite.meeting)
    addEventListener('pagehide', noteDeparture, { signal })
    void lockIdentity(this.#saved, signal)
    if (this.hostRecord) holdHostingLock(this.invite.meeting, signal)
    preferences.write({ version: 1, name })
    this.devices.resume()
    this.devices.onReport = (report) => this.monitor?.record(report)
    this.monitor = new ConnectionStatsHistory(participant)
    keepAwake(signal)
    return participant
  }

  /** Releases the device, and mutes this person in the meeting and in any feature that has the microphone. */
  closeMicrophone(): void {
    this.devices.closeMicrophone()
    this.#participant?.setMuted(true)
    this.microphoneOverride?.control.setMuted(true)
  }

  close(): void {
    this.#participant?.leave()
    for (const unsubscribe of this.#unsubscribes) unsubscribe()
    this.#release()
  }

  #connect(name: string, muted: boolean): Participant {
    const { invite, hostRecord } = this
    const tab = tabPlatform(this.devices)
    // Every tab loads this worker now. A later request would tell the server who needs it, and when.
    const cryptoWorker = tab.openCryptoWorker!()
    this.#ended.signal.addEventListener('abort', () => cryptoWorker.close())
    const platform: Platform = { ...tab, openCryptoWorker: () => cryptoWorker }
    // A host who only reloads does not mean to reopen a meeting that a co-host has ended.
    const evenIfEnded = hostRecord ? !this.#saved.joined : this.joinsEarly
    const profile = {
      name,
      muted,
      attended: true,
      evenIfEnded,
      keepTrying: this.#saved.joined,
      ...this.#memory.read(),
    }
    for (const feature of this.#features) Object.assign(profile, feature.profile?.(name))
    if (!hostRecord)
      return Participant.join(platform, invite, profile, this.#backup.read()?.guest ?? this.#saved.guest)

    // Another tab may have hosted while this one was in the lobby.
    const record = mergeRecords(this.#storage.host.read() ?? hostRecord, hostRecord)
    const token = serverToken.read()?.token
    return Participant.host(platform, invite.appUrl, profile, token ? withToken(record, token) : record)
  }

  #save(participant: Participant, name: string): void {
    const { ending, host, muted } = participant.view
    const outdated = ending !== undefined && isOutdated(ending)
    // A reload ends an override and accepts a changed device. Neither may open the microphone to the meeting.
    const closed = ending
      ? this.#saved.muted
      : this.microphoneOverride !== undefined || this.devices.view.changed
    // Each of these getters builds a whole record, so only the one that this tab has is read.
    const guest = this.#saved.host ? this.#saved.guest : participant.guestRecord!
    if (this.#saved.host) this.hostRecord = participant.hostRecord
    // Someone who was removed can ask again only under a new identity.
    const identity = ending?.reason === 'removed' ? createIdentity() : guest.identity
    const joined = !ending || outdated
    const waits = (joined && this.joinsEarly && !participant.view.me) || undefined
    // If another tab has taken over, it has the newer record.
    const replaced = ending?.reason === 'replaced'
    const kept = { ...(replaced ? withoutFeatureState(guest) : guest), identity }
    this.#saved = { ...this.#saved, name, muted: muted || closed, joined, waits, guest: kept }
    writeOrWithdraw(this.#storage.visit, this.#saved, (old) => ({
      ...old,
      guest: withoutFeatureState(old.guest),
    }))
    if (!replaced) this.#saveForOtherTabs(participant)
    if (!this.#hasEnded) this.#memory.save(participant)
    this.#hasEnded = ending !== undefined
    if (host && !ending && location.href !== host.inviteLink)
      history.replaceState(history.state, '', host.inviteLink)
    if (outdated) noteDeparture()
    if (ending) this.#release()
  }

  #saveForOtherTabs(participant: Participant): void {
    if (this.hostRecord)
      this.hostRecordUnsaved = !writeOrWithdraw(this.#storage.host, this.hostRecord, withoutFeatureState)
    else if (!this.#hasEnded)
      this.#backup.update(
        this.#saved,
        this.#features.flatMap((one) => (one.needsBackup ? [one.needsBackup(participant)] : [])),
      )
  }

  #release(): void {
    this.#ended.abort()
    this.devices.close()
  }
}
