import { fetchCapacity } from '@sotto/client'
import { maxPeopleOn, suiteOf } from '@sotto/he-wasm'
import {
  batchTimesFor,
  hasRooms,
  isClassic,
  phrase,
  roomSlotsFor,
  SAMPLE_RATES,
  SECURITY_LEVELS,
  type ServerCapacity,
  type Settings,
  SUITES,
  t,
  withSuite,
} from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { APP_URL } from '../../state/app-url.ts'
import { Select, Switch, tx } from '../common/index.ts'
import { bandwidthOf } from '../sound/bandwidth.ts'
import { suiteCaveats, suiteTitle } from './suite-labels.ts'

/** The cost of rooms grows with their number, so the figure is for a usual one. */
const ROOMS_SHOWN = 4

const CAPACITIES = {
  server: {
    noRooms: phrase(
      'This server can carry about <b>{together, plural, one {# person} other {# people}}</b>.',
    ),
    rooms: phrase(
      'This server can carry about <b>{together, plural, one {# person} other {# people}}</b>, or {inRooms} with {rooms} breakout rooms.',
    ),
    tooSlow: phrase(
      'This server can carry about <b>{together, plural, one {# person} other {# people}}</b>, but is too slow for {rooms} breakout rooms.',
    ),
  },
  encryption: {
    noRooms: phrase('The encryption allows <b>{together, plural, one {# person} other {# people}}</b>.'),
    rooms: phrase(
      'The encryption allows <b>{together, plural, one {# person} other {# people}}</b>, or {inRooms} with {rooms} breakout rooms.',
    ),
    tooSlow: phrase(
      'The encryption allows <b>{together, plural, one {# person} other {# people}}</b>, but is too slow for {rooms} breakout rooms.',
    ),
  },
}

interface Props {
  settings: Settings
  onChange: (settings: Settings) => void
}

export function AdvancedSettings({ settings, onChange }: Props): ReactNode {
  const [server, setServer] = useState<ServerCapacity>()
  const { up, down } = bandwidthOf(settings)
  const classic = isClassic(settings.suite)
  const change = (choice: Partial<Settings>): void =>
    onChange(withSuite({ ...settings, ...choice }, choice.suite ?? settings.suite))
  return (
    <details
      className="advanced"
      onToggle={({ currentTarget }) => currentTarget.open && void fetchCapacity(APP_URL).then(setServer)}
    >
      <summary>{t('Advanced')}</summary>
      <div className="card stack">
        <Select
          label={t('Suite')}
          options={SUITES}
          value={settings.suite}
          show={suiteTitle}
          // A Basic suite turns mute masks off. They must not stay off unnoticed in the next suite.
          onChange={(suite) => change({ suite, muteMasks: true })}
        />
        <div className="choices">
          <Select
            label={t('Sample rate')}
            options={SAMPLE_RATES}
            value={settings.sampleRate}
            show={(rate) => t('{kilohertz} kHz', { kilohertz: rate / 1000 })}
            onChange={(sampleRate) => change({ sampleRate })}
          />
          <Select
            label={t('Batch time')}
            options={batchTimesFor(settings)}
            value={settings.batchMs}
            show={(ms) => t('{value} ms', { value: ms })}
            onChange={(batchMs) => change({ batchMs })}
          />
          <Select
            label={t('Security level')}
            options={SECURITY_LEVELS}
            value={settings.level}
            show={(bits) => t('{bits} bits', { bits })}
            disabled={classic}
            onChange={(level) => change({ level })}
          />
        </div>
        <output>
          {tx('Each person needs <b>{up} Mbit/s</b> up and <b>{down} Mbit/s</b> down.', { up, down })}{' '}
          <CapacityEstimate settings={settings} server={server} />
        </output>
        {classic ? (
          <p className="quiet">{suiteCaveats(settings.suite)}</p>
        ) : (
          <>
            <p className="quiet">
              {t('A higher rate sounds clearer. A shorter batch means less delay. Both cost bandwidth.')}
            </p>
            <Switch on={settings.muteMasks} onChange={(muteMasks) => change({ muteMasks })}>
              {t('The server enforces the host’s mutes')}
            </Switch>
            <p className="quiet">
              {t(
                'Turn this off only for a very large meeting: a mute is then a request, which an altered client can ignore.',
              )}
            </p>
          </>
        )}
      </div>
    </details>
  )
}

function CapacityEstimate({ settings, server }: { settings: Settings; server?: ServerCapacity }): ReactNode {
  const together = maxPeople(settings, 1, server)
  if (together < 2)
    return (
      <strong className="problem">
        {t('This server is too slow for two people. Choose a longer batch or a lighter suite.')}
      </strong>
    )
  const inRooms = maxPeople(settings, roomSlotsFor(ROOMS_SHOWN), server)
  const { noRooms, rooms, tooSlow } = CAPACITIES[server ? 'server' : 'encryption']
  const withRooms = inRooms < 2 ? tooSlow : rooms
  return (
    <>
      {tx(hasRooms(settings.suite) ? withRooms : noRooms, { together, inRooms, rooms: ROOMS_SHOWN })}
      {!server && <> {t('A server may carry far fewer.')}</>}
    </>
  )
}

/** How many people one meeting can have. Without the server's figures, only ciphertext noise limits it. */
function maxPeople(settings: Settings, roomSlots: number, server: ServerCapacity | undefined): number {
  const suite = suiteOf(settings)
  const circuit = { mutes: settings.muteMasks, roomSlots }
  if (!server) return suite.capacity(circuit)
  return Math.min(server.maxPeople, suite.capacity(circuit), maxPeopleOn(server, settings, roomSlots) || 0)
}
