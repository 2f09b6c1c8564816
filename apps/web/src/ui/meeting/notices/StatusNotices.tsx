import { isClassic, t } from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { NOT_STORED } from '../../../state/host-key-store.ts'
import {
  formatDate,
  type MeetingProps,
  Notice,
  useAttempt,
  useView,
  type VisitProps,
} from '../../common/index.ts'
import { MicrophoneNotice } from '../../sound/MicrophoneNotice.tsx'
import { SLOW_CONNECTION_ADVICE, SLOW_DEVICE_ADVICE } from '../../sound/PreflightReport.tsx'
import { KeyHoldersNotice, MuteReasonNotice, UnsealedNotice } from './VoiceNotices.tsx'

export function StatusNotices({ visit, ...props }: VisitProps): ReactNode {
  const { devices, hostRecordUnsaved } = visit
  const { paused, speakerLost } = useView(devices)
  return (
    <>
      {paused && (
        <Notice actions={{ [t('Turn sound on')]: () => devices.resume() }}>
          {t('The browser has paused the sound.')}
        </Notice>
      )}
      <MicrophoneNotice devices={devices} unmuted={!(visit.microphoneOverride ?? props.view).muted} />
      {speakerLost && (
        <Notice>
          {t(
            'The speaker that you chose is not there, so the sound is on the system’s. Others near you may hear it.',
          )}
        </Notice>
      )}
      {props.view.tooSlow && (
        <Notice>
          {t('This device cannot keep up, so the sound breaks.')} {t(SLOW_DEVICE_ADVICE)}
        </Notice>
      )}
      {hostRecordUnsaved && (
        <Notice>
          {t(NOT_STORED)}{' '}
          {t('If you reload or close this tab, you may not be able to host this meeting again.')}
        </Notice>
      )}
      <ClockNotice view={props.view} />
      <ConnectionNotices {...props} />
      <SoundNotices {...props} />
      <KeyHoldersNotice view={props.view} />
      <UnsealedNotice view={props.view} />
    </>
  )
}

export function ClockNotice({ view }: Pick<MeetingProps, 'view'>): ReactNode {
  const [date] = useState(Date.now)
  return (
    view.doubtsClock && (
      <Notice>
        {t(
          'A co-host leads now, but by this device’s clock their time as co-host is over. The clock says {date}. If that is wrong, set it, and reload the page.',
          { date: formatDate(date) },
        )}
      </Notice>
    )
  )
}

function ConnectionNotices({ participant, view }: MeetingProps): ReactNode {
  const { phase, hostAway, people, me, host, link } = view
  if (phase !== 'joined') {
    return (
      <Notice>
        {t('The connection was lost.')}{' '}
        {hostAway ? t('You will be back in when the host is.') : t('Trying again…')}
      </Notice>
    )
  }
  const successor = people.some(({ coHost, leader }) => coHost && !leader)
  return (
    <>
      {view.serverStopping && (
        <Notice>
          {t(
            'The server is about to stop. Keep this tab open: if it is a restart, the meeting comes back by itself.',
          )}
        </Notice>
      )}
      {view.cutOff && (
        <Notice>
          {t(
            'Your server has lost touch with the others that carry this meeting. Until it is back, you and the people on it hear only each other.',
          )}
        </Notice>
      )}
      {link.state === 'down' && (
        <Notice>{t('No sound is getting through. Check your network. Sotto keeps trying.')}</Notice>
      )}
      {link.state === 'poor' && (
        <Notice>
          {t('The connection is losing much of the sound.')} {t(SLOW_CONNECTION_ADVICE)}
        </Notice>
      )}
      {hostAway && !host && !view.cutOff && !view.doubtsClock && (
        <Notice>
          {successor ? t('The host is away, and a co-host should take over.') : t('The host is away.')}{' '}
          {t(
            'You can keep talking, but nobody can join. With no news from the host, you may have missed that someone was removed.',
          )}
        </Notice>
      )}
      {hostAway && host && (
        <Notice grave>
          {t(
            'The server is not passing on what you send. Your mutes and removals may not have reached anyone.',
          )}
        </Notice>
      )}
      {host && !host.isHost && !people.some((person) => person.host) && (
        <Notice>{t('The host is away, so you now lead the meeting.')}</Notice>
      )}
      {(view.delegated || (me?.host && !host)) && (
        <Notice polite actions={{ [t('Take back the lead')]: () => participant.takeBackLead() }}>
          {view.delegated
            ? t('You have handed over the lead. You can still admit, mute and move people.')
            : t('A co-host is leading. You take over as soon as you have their latest state.')}
        </Notice>
      )}
    </>
  )
}

function SoundNotices({ participant, view }: MeetingProps): ReactNode {
  const [problem, attempt] = useAttempt()
  const { host } = participant
  const { me, sound } = view
  const classic = view.settings !== undefined && isClassic(view.settings.suite)
  const actions: Record<string, () => void> = {}
  if (host && !classic) actions[t('Find the jammer')] = () => attempt(() => host.findJammer())
  if (!host && !me?.help) actions[t('Tell the host')] = () => participant.askForHelp()
  return (
    <>
      <MuteReasonNotice participant={participant} view={view} />
      {me?.held && <Notice>{t('The host is looking for a jammer. For a moment, nobody hears you.')}</Notice>}
      {sound === 'no-key' && (
        <Notice>
          {t(
            'You hear silence, and nobody hears you, because the meeting has a key that has not reached you. Sotto will ask for it again.',
          )}
        </Notice>
      )}
      {sound === 'garbled' && !view.host?.jamSearch && (
        <Notice actions={actions}>
          {t(
            'The sound that arrives fails its checks, so it is not played. Someone may be jamming your room, or the server may be altering it.',
          )}{' '}
          {host && classic && t('In this suite a mute does not stop a jammer. Only removing them does.')}{' '}
          {problem}
        </Notice>
      )}
    </>
  )
}
