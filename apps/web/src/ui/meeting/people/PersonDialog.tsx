import type { Person } from '@sotto/client'
import { t } from '@sotto/protocol'
import { Crown, MessageSquare, Speech } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Attempt, Dialog, DialogForm, Field, type MeetingProps, Name } from '../../common/index.ts'

interface Props extends MeetingProps {
  person: Person
  attempt: Attempt
  writeTo: (member: number) => void
  onClose: () => void
}

/** What can be done with one person, beside the buttons on their row. */
export function PersonDialog({ participant, view, person, attempt, writeTo, onClose }: Props): ReactNode {
  const { host, chair } = participant
  const { member, name, me } = person
  const withSound = !view.settings?.switchboard
  const mayRename = me || (chair && (host ?? !(person.host || person.leader)))
  const mayLead = host && !me && !person.bot && (view.host?.isHost || person.host || person.coHost)
  const rename = (text: string): void => (me ? participant.rename(text) : chair!.rename(member, text))
  return (
    <Dialog title={<Name>{name}</Name>} onClose={onClose}>
      <form method="dialog" className="field">
        {!me && withSound && (
          <button onClick={() => writeTo(member)}>
            <MessageSquare /> {t('Write only to them')}
          </button>
        )}
        {chair && withSound && (
          <button onClick={() => attempt(() => chair.callSpeaker(member))}>
            <Speech /> {t('Call to speak')}
          </button>
        )}
        {mayLead && (
          <button onClick={() => attempt(() => host.handOver(member))}>
            <Crown /> {t('Hand over the lead')}
          </button>
        )}
        {!mayRename && <button>{t('Close')}</button>}
      </form>
      {mayRename && (
        <DialogForm action={t('Rename')} onSubmit={(read) => rename(read('name'))}>
          <Field label={t('New name')} name="name" dir="auto" defaultValue={name} autoComplete="off" />
          <p className="quiet">{t('Everyone is told of the change.')}</p>
        </DialogForm>
      )}
    </Dialog>
  )
}
