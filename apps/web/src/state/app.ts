import {
  type Ending,
  endingFor,
  type HostRecord,
  inviteLinkOf,
  meetingOf,
  type OrderView,
  type Participant,
  peek,
  webNetwork,
  withoutFeatureState,
  withToken,
} from '@sotto/client'
import {
  DEFAULT_SETTINGS,
  formatInvite,
  type Invite,
  InviteError,
  parseInvite,
  type Settings,
} from '@sotto/protocol'
import { APP_URL, isAtJoinPage } from './app-url.ts'
import { BackGuard } from './back-guard.ts'
import { whyUnsupported } from './browser-support.ts'
import { HostKeyStore } from './host-key-store.ts'
import { HostKeyVerifier } from './host-key-verifier.ts'
import { isIdentityLocked } from './identity-lock.ts'
import { MeetingScreenState } from './meeting-screen-state.ts'
import { Observable } from './observable.ts'
import { PreflightCheck } from './preflight-check.ts'
import { isOutdated, LOADED_BY, reloadForUpgrade } from './reload.ts'
import { hostRecordOf, serverToken, type VisitRecord, visitRecordOf } from './storage.ts'
import { askToPersist } from './stored-value.ts'
import { findAbandonedVisit, removeExpiredBackups } from './visit-backup.ts'
import type { VisitFeature } from './visit-feature.ts'

export type Screen =
  | { name: 'home' | 'looking' | 'updating' }
  | { name: 'unsupported' | 'bad-link'; message: string }
  | { name: 'unavailable'; message: string; retries: boolean }
  | { name: 'outdated'; message: string; orders: OrderView[] }
  | { name: 'duplicate'; invite: Invite; saved: VisitRecord }
  | { name: 'ended'; message: string; invite: Invite }
  | { name: 'lobby'; visit: MeetingScreenState; preflight: PreflightCheck }
  | { name: 'meeting'; visit: MeetingScreenState; participant: Participant; hostVerifier: HostKeyVerifier }

const RETRY_MS = 4000

/** Decides which screen is shown. It follows the URL, so that Back and a reload work as expected. */
export class App extends Observable<Screen> {
  readonly keys: HostKeyStore
  readonly backGuard = new BackGuard()
  /** The record of a new meeting, until its host has joined it. */
  #unopened: HostRecord | undefined
  /** The address of the meeting that this tab is in. */
  #link = ''
  readonly #features: readonly VisitFeature[]

  constructor(features: readonly VisitFeature[]) {
    super({ name: 'looking' })
    this.#features = features
    this.keys = new HostKeyStore(features)
    removeExpiredBackups()
    for (const feature of features) feature.onAppStart?.()
    addEventListener('popstate', () => this.#followHistory())
    // The back/forward cache may keep this page alive, and later show it as it was.
    addEventListener('pagehide', ({ persisted }) => persisted && this.#leaveScreen())
    addEventListener('pageshow', ({ persisted }) => persisted && this.route())
    this.route(LOADED_BY)
  }

  newMeeting(settings: Settings): void {
    this.#unopened = this.keys.create(settings)
    this.start(this.#unopened)
  }

  start(record: HostRecord): void {
    const link = inviteLinkOf(record, APP_URL)
    const invite = parseInvite(link)
    const stored = hostRecordOf(invite.meeting)
    const newest = stored.read() ?? record
    stored.write(newest)
    askToPersist()
    history.pushState(null, '', link)
    this.#enterLobby(invite, newest)
  }

  waitFor(invite: Invite): void {
    this.#enterLobby(invite, undefined, true)
  }

  /** Stores the server's token, and tries again to open the meeting that was refused without it. */
  useToken({ invite, hostRecord: record, saved }: MeetingScreenState, token: string): void {
    serverToken.write({ version: 1, token })
    const visit = new MeetingScreenState(this.#features, invite, record && withToken(record, token))
    visit.triedToken = true
    this.join(visit, saved.name, saved.muted)
  }

  /** Opens an invite link, or returns what is wrong with it. */
  openLink(text: string): string | undefined {
    const invite = readInvite(text)
    if (typeof invite === 'string') return invite
    location.assign(formatInvite(invite))
    return undefined
  }

  goHome(): void {
    history.pushState(null, '', APP_URL)
    this.route()
  }

  join(visit: MeetingScreenState, name: string, muted: boolean): void {
    if ('preflight' in this.view) this.view.preflight.cancel()
    this.#unopened = undefined
    this.backGuard.arm()
    const participant = visit.join(name, muted)
    this.#link = location.href
    this.set({ name: 'meeting', visit, participant, hostVerifier: new HostKeyVerifier(participant) })
    const unsubscribe = participant.subscribe(() => {
      const { ending, orders, host } = participant.view
      this.#link = host?.inviteLink ?? this.#link
      if (!ending) return
      unsubscribe()
      if (isOutdated(ending)) this.#upgrade(ending.message, orders)
    })
  }

  /** Rejoins under the identity that this tab had before a reload, or that it copied from another tab. */
  resume(invite: Invite, saved: VisitRecord, muted: boolean): void {
    const record = saved.host ? hostRecordOf(invite.meeting).read() : undefined
    this.join(new MeetingScreenState(this.#features, invite, record, saved.waits), saved.name, muted)
  }

  /** Call when this person confirms that they mean to go where the history has moved. */
  leaveAndGoOn(): void {
    this.#leaveScreen()
    this.backGuard.goOn()
  }

  route(loadedBy: typeof LOADED_BY = 'other'): void {
    this.#leaveScreen()
    this.#forgetUnopened()
    const problem = whyUnsupported()
    if (problem) return this.set({ name: 'unsupported', message: problem })
    if (!isAtJoinPage()) {
      this.keys.refresh()
      return this.set({ name: 'home' })
    }
    const invite = readInvite(location.href)
    if (typeof invite === 'string') return this.set({ name: 'bad-link', message: invite })
    void this.#lookUpMeeting(invite, loadedBy)
  }

  #followHistory(): void {
    const screen = this.view
    if (screen.name !== 'meeting' || screen.participant.view.ending) return this.route()
    const invite = readInvite(location.href)
    const isSame = typeof invite !== 'string' && invite.meeting.join() === screen.visit.invite.meeting.join()
    this.backGuard.intercept(this.#link, isSame)
  }

  /** A new meeting that its host has neither joined nor prepared would only clutter their list. */
  #forgetUnopened(): void {
    const stored = this.#unopened && hostRecordOf(meetingOf(this.#unopened)).read()
    if (stored && !stored.ledger.documents && stored.term === 0 && !stored.ledger.clock)
      this.keys.forget(stored)
    this.#unopened = undefined
  }

  #leaveScreen(): void {
    if ('visit' in this.view) this.view.visit.close()
    if ('preflight' in this.view) this.view.preflight.cancel()
  }

  /** Reloads for a new version. That would hide any failed orders, so with those it waits for a click. */
  #upgrade(message: string, orders: OrderView[] = []): void {
    const reloading = orders.length === 0 && reloadForUpgrade()
    this.set(reloading ? { name: 'updating' } : { name: 'outdated', message, orders })
  }

  async #lookUpMeeting(
    invite: Invite,
    loadedBy: typeof LOADED_BY,
    looking: Screen = { name: 'looking' },
  ): Promise<void> {
    this.set(looking)
    const saved = visitRecordOf(invite.meeting).read()
    if (saved?.joined) {
      const held = await isIdentityLocked(saved)
      if (this.view !== looking) return
      if (held) {
        visitRecordOf(invite.meeting).write({ ...saved, guest: withoutFeatureState(saved.guest) })
        return this.set({ name: 'duplicate', invite, saved })
      }
      if (loadedBy !== 'other') return this.resume(invite, saved, saved.muted || loadedBy !== 'brief-reload')
      visitRecordOf(invite.meeting).write({ ...saved, joined: false })
    }

    const [peeked, abandoned] = await Promise.all([
      peek(webNetwork(window.RTCPeerConnection), invite),
      saved ? undefined : findAbandonedVisit(invite.meeting),
    ])
    if (this.view !== looking) return
    if ('message' in peeked && isOutdated(peeked)) return this.#upgrade(peeked.message)
    if ('message' in peeked) return this.#showUnavailable(peeked)
    const record = hostRecordOf(invite.meeting).read()
    const { presence, settings } = peeked
    // A second tab in the host's own browser is a guest, so long as the first one is hosting.
    const vacant = presence !== 'hosted' && (presence === 'host-away' || saved?.host !== false)
    // After a reload, the server may still count this tab's previous page as the host.
    const hosts = vacant || (saved?.joined && saved.host)
    if (abandoned && !(record && hosts)) visitRecordOf(invite.meeting).write({ ...abandoned, joined: false })
    if (record && hosts) this.#enterLobby(invite, record)
    else if (presence === 'ended') this.set({ name: 'ended', message: endingFor(presence).message, invite })
    else this.#enterLobby(invite, undefined, presence === 'no-meeting', settings)
  }

  #showUnavailable({ reason, message }: Ending): void {
    const screen: Screen = {
      name: 'unavailable',
      message,
      retries: reason === 'unreachable' || reason === 'lost',
    }
    this.set(screen)
    if (screen.retries)
      setTimeout(
        () => this.view === screen && void this.#lookUpMeeting(parseInvite(location.href), 'other', screen),
        RETRY_MS,
      )
  }

  #enterLobby(invite: Invite, record?: HostRecord, early = false, running = DEFAULT_SETTINGS): void {
    if (record) this.keys.refresh()
    const preflight = new PreflightCheck(invite.appUrl, record?.settings ?? running)
    const visit = new MeetingScreenState(this.#features, invite, record, early)
    this.set({ name: 'lobby', visit, preflight })
  }
}

function readInvite(text: string): Invite | string {
  try {
    return parseInvite(text)
  } catch (error) {
    if (error instanceof InviteError) return error.message
    throw error
  }
}
