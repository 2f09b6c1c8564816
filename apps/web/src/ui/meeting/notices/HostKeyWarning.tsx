import type { ReactNode } from 'react'
import type { HostKeyVerifier } from '../../../state/host-key-verifier.ts'
import { Name, Notice, useView } from '../../common/index.ts'

interface Props {
  verifier: HostKeyVerifier
  leave: () => void
}

export function HostKeyWarning({ verifier, leave }: Props): ReactNode {
  const host = useView(verifier)
  if (host?.verdict !== 'changed') return null
  return (
    <Notice grave actions={{ 'Get out': leave, 'Trust the new key': () => verifier.accept() }}>
      <strong>The host’s key has changed.</strong> This is not the key that <Name>{host.name}</Name> had
      before. They may be on a new device, or someone may be posing as them. Your microphone was turned off:
      ask them by another way before you speak.
    </Notice>
  )
}
