import type { HostView, OrderView } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { type MeetingProps, Notice, tx } from '../../common/index.ts'

const MAY_BE_LOST: Record<HostView['mayBeLost'][number], string> = {
  handover: phrase(
    'Someone else, or you on another device, may have led since this tab last did, and nobody here could show what they decided. Admissions, mutes, removals, the lock, a new link, or changes to the roll and pinned texts may be lost. Check each of them.',
  ),
  link: phrase(
    'Somebody knocked with a link that this device does not know. If it was replaced elsewhere, the old one may work again here: replace it, and send the new one.',
  ),
}

function textsOf(orders: OrderView[], wanted: OrderView['state']): string {
  return orders.flatMap(({ state, text }) => (state === wanted ? text : [])).join('; ')
}

/** The host's actions that are pending, have failed or may be lost. They stay after the lead has passed on. */
export function OrderNotices({ participant, view }: MeetingProps): ReactNode {
  const pending = textsOf(view.orders, 'pending')
  const actions = { [t('Dismiss')]: () => participant.dismissNotices() }
  const mayBeLost = view.host?.mayBeLost ?? []
  return (
    <>
      {pending && (
        <Notice>
          {tx('<b>Not done yet:</b> {orders}. Sotto keeps trying, so keep this tab open.', {
            orders: pending,
          })}
        </Notice>
      )}
      {view.refusals.length > 0 && <Notice actions={actions}>{view.refusals.join(' ')}</Notice>}
      {/* One button clears both kinds. */}
      <FailedOrders orders={view.orders} actions={mayBeLost.length === 0 ? actions : undefined} />
      {mayBeLost.length > 0 && (
        <Notice grave actions={actions}>
          {mayBeLost.map((cause) => t(MAY_BE_LOST[cause])).join(' ')}
        </Notice>
      )}
    </>
  )
}

interface FailedProps {
  orders: OrderView[]
  actions?: Record<string, () => void>
}

export function FailedOrders({ orders, actions }: FailedProps): ReactNode {
  const failed = textsOf(orders, 'failed')
  return (
    failed && (
      <Notice grave actions={actions}>
        {tx(
          '<b>Not known to be in force:</b> {orders}. Sotto will not try again. Check, and if need be do it again or ask whoever leads.',
          { orders: failed },
        )}
      </Notice>
    )
  )
}
