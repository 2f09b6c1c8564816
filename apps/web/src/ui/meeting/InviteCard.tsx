import type { ReactNode } from 'react'
import { DialogActions, DialogButton, type HostProps, InviteLinkField, Switch } from '../common/index.ts'

export function InviteCard({ host, view }: HostProps): ReactNode {
  return (
    <div className="card stack">
      <InviteLinkField label="Invite link" link={view.inviteLink} />
      <div className="row spread">
        <Switch on={view.waitingRoom} onChange={(on) => host.setWaitingRoom(on)}>
          Waiting room
        </Switch>
        <Switch on={view.locked} onChange={(on) => host.setLocked(on)}>
          Lock meeting
        </Switch>
        <DialogButton face="Replace link" className="plain" title="Replace the link?">
          <p>
            The old link will let nobody new in, and those who wait at the door are sent away. Everyone who is
            here stays.
          </p>
          <DialogActions
            cancel="Keep the old one"
            confirm="Replace it"
            onConfirm={() => host.replaceLink()}
          />
        </DialogButton>
      </div>
      {view.locked && <p className="quiet">Nobody new can come in. Those who were let in can come back.</p>}
      {!view.locked && !view.waitingRoom && (
        <p className="quiet">Anyone who has the link walks straight in.</p>
      )}
    </div>
  )
}
