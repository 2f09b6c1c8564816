import {
  endingFor,
  type HostRecord,
  inviteLinkOf,
  type OrderView,
  type Participant,
  peek,
  webNetwork,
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
import { MeetingVisit } from './meeting-visit.ts'
import { PreflightCheck } from './preflight-check.ts'
import { HostKeyStore } from './host-key-store.ts'
import { Observable } from './observable.ts'
import { HostKeyVerifier } from './host-key-verifier.ts'
import { isOutdated, LOADED_BY, reloadForUpgrade } from './reload.ts'
import { isIdentityLocked } from './identity-lock.ts'
import { hostRecordOf, serverToken, type VisitRecord, visitRecordOf } from './storage.ts'
import { whyUnsupported } from './browser-support.ts'

export type Screen =
  | { name: 'home' | 'looking' | 'updating' }
  | { name: 'unsupported' | 'bad-link' | 'unavailable'; message: string }
  | { name: 'outdated'; message: string; orders: OrderView[] }
  | { name: 'duplicate'; invite: Invite; visit: VisitRecord }
  | { name: 'ended'; message: string; invite: Invite }
  | { name: 'lobby'; call: MeetingVisit; checkup: PreflightCheck }
  | { name: 'meeting'; call: MeetingVisit; participant: Participant; recognition: HostKeyVerifier }

/** Which screen is shown. It follows the address, so that Back and a reload do what they should. */
export class App extends Observable<Screen> {
  readonly keys = new HostKeyStore()

  constructor() {
    super({ name: 'looking' })
    addEventListener('popstate', () => this.route())
    // The browser may keep this page alive in its history, and show it again as it was.
    addEventListener('pagehide', ({ persisted }) => persisted && this.#leaveScreen())
    addEventListener('pageshow', ({ persisted }) => persisted && this.route())
    this.route(LOADED_BY)
  }

  newMeeting(settings: Settings): void {
    this.start(this.keys.create(settings))
  }

  start(record: HostRecord): void {
    const link = inviteLinkOf(record, APP_URL)
    const invite = parseInvite(link)
    const place = hostRecordOf(invite.meeting)
    const newest = place.read() ?? record
    place.write(newest)
    history.pushState(null, '', link)
    this.#enterLobby(invite, newest)
  }

  waitFor(invite: Invite): void {
    this.#enterLobby(invite, undefined, true)
  }

  /** Tries a refused call again. */
  useToken({ invite, hostRecord: record, saved: visit }: MeetingVisit, token: string): void {
    serverToken.write({ version: 1, token })
    this.join(new MeetingVisit(invite, record && withToken(record, token)), visit.name, visit.muted)
  }

  /** Gives the problem, if the text is no link. */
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

  join(call: MeetingVisit, name: string, muted: boolean): void {
    if ('checkup' in this.view) this.view.checkup.cancel()
    const participant = call.join(name, muted)
    this.set({ name: 'meeting', call, participant, recognition: new HostKeyVerifier(participant) })
    const unsubscribe = participant.subscribe(() => {
      const { ending, orders } = participant.view
      if (!ending) return
      unsubscribe()
      if (isOutdated(ending)) this.#upgrade(ending.message, orders)
    })
  }

  /** Goes back to the seat that this tab had, or that the tab has of which it is a copy. */
  resume(invite: Invite, visit: VisitRecord, muted: boolean): void {
    const record = visit.host ? hostRecordOf(invite.meeting).read() : undefined
    this.join(new MeetingVisit(invite, record), visit.name, muted)
  }

  route(loadedBy: typeof LOADED_BY = 'other'): void {
    this.#leaveScreen()
    const lack = whyUnsupported()
    if (lack) return this.set({ name: 'unsupported', message: lack })
    if (!isAtJoinPage()) {
      this.keys.refresh()
      return this.set({ name: 'home' })
    }
    const invite = readInvite(location.href)
    if (typeof invite === 'string') return this.set({ name: 'bad-link', message: invite })
    void this.#lookUpMeeting(invite, loadedBy)
  }

  #leaveScreen(): void {
    if ('call' in this.view) this.view.call.close()
    if ('checkup' in this.view) this.view.checkup.cancel()
  }

  /** A reload would hide the orders that have failed, so with any it waits for a click. */
  #upgrade(message: string, orders: OrderView[] = []): void {
    const reloading = orders.length === 0 && reloadForUpgrade()
    this.set(reloading ? { name: 'updating' } : { name: 'outdated', message, orders })
  }

  async #lookUpMeeting(invite: Invite, loadedBy: typeof LOADED_BY): Promise<void> {
    const looking: Screen = { name: 'looking' }
    this.set(looking)
    const visit = visitRecordOf(invite.meeting).read()
    if (visit?.joined) {
      const held = await isIdentityLocked(visit)
      if (this.view !== looking) return
      if (held) return this.set({ name: 'duplicate', invite, visit })
      if (loadedBy !== 'other') return this.resume(invite, visit, visit.muted || loadedBy !== 'brief-reload')
      visitRecordOf(invite.meeting).write({ ...visit, joined: false })
    }

    const glimpse = await peek(webNetwork(RTCPeerConnection), invite)
    if (this.view !== looking) return
    if ('message' in glimpse && isOutdated(glimpse)) return this.#upgrade(glimpse.message)
    if ('message' in glimpse) return this.set({ name: 'unavailable', message: glimpse.message })
    const record = hostRecordOf(invite.meeting).read()
    const { presence, settings } = glimpse
    // A second tab in the host's own browser is a guest, so long as the first one is hosting.
    const vacant = presence !== 'hosted' && (presence === 'host-away' || visit?.host !== false)
    // The server may not have noticed yet that this tab's last page has gone.
    const hosts = vacant || (visit?.joined && visit.host)
    if (record && hosts) this.#enterLobby(invite, record)
    else if (presence === 'ended') this.set({ name: 'ended', message: endingFor(presence).message, invite })
    else this.#enterLobby(invite, undefined, presence === 'no-meeting', settings)
  }

  #enterLobby(
    invite: Invite,
    record: HostRecord | undefined,
    early = false,
    running = DEFAULT_SETTINGS,
  ): void {
    const checkup = new PreflightCheck(invite.appUrl, record?.settings ?? running)
    this.set({ name: 'lobby', call: new MeetingVisit(invite, record, early), checkup })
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
