// Bugs that are patched into the client on purpose. If the meetings miss one, a clean run proves little.
import {
  type AudioKeys,
  AudioKeyTracker,
  ChatRatchet,
  HandoverEvidence,
  KeyRotation,
  LeaderLiveness,
  MaskReconciler,
  Microphone,
  OrderLog,
  PadSchedule,
} from '@sotto/client/testing'
import { patch, patchGetter, together, type Undo } from '../patch.ts'
import { CheatingCoverage } from './cheating-coverage.ts'
import type { Invariant } from './checks/invariant-check.ts'
import { type Finding, playCheatedMeeting } from './play-cheated-meeting.ts'

const MOST_MEETINGS = 200

export interface PlantedFault {
  name: string
  /** The invariant that it breaks. Only a violation of this one counts as finding the fault. */
  invariant: Invariant
  plant(): Undo
}

/** The audio refuses a key whose epoch is not above the last, while the screen shows the new key's code. */
function orderKeysByEpoch(): Undo {
  const states = new WeakMap<object, { highest: number; refused?: AudioKeys; last?: AudioKeys }>()
  return together(
    patch(AudioKeyTracker.prototype, 'add', function (add, keys, startsAt, now) {
      const { highest = 0, last } = states.get(this) ?? {}
      if (keys.epoch <= highest && keys.securityCode !== last?.securityCode)
        return void states.set(this, { highest, last, refused: keys })
      states.set(this, { highest: keys.epoch, last: keys })
      add(keys, startsAt, now)
    }),
    patch(AudioKeyTracker.prototype, 'clear', function (clear) {
      states.delete(this)
      clear()
    }),
    patchGetter(AudioKeyTracker.prototype, 'inUse', function (inUse) {
      return states.get(this)?.refused ?? inUse
    }),
  )
}

export const PLANTED_FAULTS: readonly PlantedFault[] = [
  {
    name: "keys are ordered by the server's epoch number",
    invariant: 'security code',
    plant: orderKeysByEpoch,
  },
  {
    name: 'no screen says that someone who left holds the key',
    invariant: 'secrecy',
    plant: () => patchGetter(KeyRotation.prototype, 'absentKeyHolders', () => []),
  },
  {
    name: 'members show a new leader no removals',
    invariant: 'secrecy',
    plant: () =>
      patch(HandoverEvidence.prototype, 'handleSnapshot', (handleSnapshot, signed, snapshot, ...rest) =>
        handleSnapshot(signed, { ...snapshot, removals: [] }, ...rest),
      ),
  },
  {
    name: "a room's chat is sealed without the room's key",
    invariant: 'secrecy',
    plant: () =>
      patch(ChatRatchet.prototype, 'seal', (seal, body, shownBy) => seal(body, shownBy, undefined)),
  },
  {
    name: 'a sender pads whatever tick it is told',
    invariant: 'secrecy',
    plant() {
      // A schedule that is new each time remembers no tick.
      const padFor = Reflect.get(PadSchedule.prototype, 'padFor')
      return patch(PadSchedule.prototype, 'padFor', (_, ...frame) => padFor.apply(new PadSchedule(), frame))
    },
  },
  {
    name: 'all rooms have one key',
    invariant: 'secrecy',
    plant: () => patch(MaskReconciler.prototype, 'roomOf', () => 0),
  },
  {
    name: 'a snapshot counts as fresh when it arrives',
    invariant: 'freshness',
    plant: () =>
      patch(LeaderLiveness.prototype, 'handleSnapshot', (handleSnapshot, now, _, ...rest) =>
        handleSnapshot(now, now, ...rest),
      ),
  },
  {
    name: 'a microphone opens when the host lifts their mute',
    invariant: 'microphone',
    plant: () =>
      patch(Microphone.prototype, 'follow', function (follow, entry, ...rest) {
        follow(entry, ...rest)
        if (!entry.hostMuted && this.mutedBy === 'host') [this.muted, this.mutedBy] = [false, undefined]
      }),
  },
  {
    name: 'a microphone stays open after a long absence',
    invariant: 'microphone',
    plant: () => patch(Microphone.prototype, 'checkAbsence', () => false),
  },
  {
    name: 'no screen says that an order has failed',
    invariant: 'orders',
    plant: () => patch(OrderLog.prototype, 'view', () => []),
  },
]

/** Plays meetings from that seed on, until one has a violation that it does not have without the fault. */
export async function findPlantedFault(
  fault: PlantedFault,
  from: number,
): Promise<(Finding & { seed: number }) | undefined> {
  for (let seed = from; seed < from + MOST_MEETINGS; seed++) {
    const undo = fault.plant()
    const finding = await playCheatedMeeting(seed, new CheatingCoverage()).finally(undo)
    if (finding?.invariant === fault.invariant && !(await playCheatedMeeting(seed, new CheatingCoverage())))
      return { ...finding, seed }
  }
  return undefined
}
