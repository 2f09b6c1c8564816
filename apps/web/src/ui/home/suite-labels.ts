import { type ClassicTraits, isClassic, phrase, type SuiteName, t, traitsOf } from '@sotto/protocol'

const FEATURES: Record<ClassicTraits['feature'], { name: string; description: string }> = {
  basic: {
    name: 'Basic',
    description: phrase(
      'It has no breakout rooms, and a mute is a request, which an altered client can ignore.',
    ),
  },
  ssm: {
    name: 'SSM',
    description: phrase('The server applies the host’s mutes. There are no breakout rooms.'),
  },
  brp: { name: 'BRP', description: phrase('The server applies the host’s mutes and breakout rooms.') },
}

const SCHEMES: Record<ClassicTraits['scheme'], string> = {
  bfv: phrase('A member who sends garbage jams everyone, muted or not.'),
  ckks: phrase(
    'CKKS is approximate, so a faint trace of muted people and other rooms remains, and a member can get round a mute.',
  ),
}

export function suiteTitle(suite: SuiteName): string {
  if (!isClassic(suite)) return t('Compact (recommended)')
  const { scheme, level, feature } = traitsOf(suite)
  return `${scheme.toUpperCase()}-${level} ${FEATURES[feature].name}`
}

export function suiteCaveats(suite: SuiteName): string | undefined {
  if (!isClassic(suite)) return undefined
  const { scheme, feature } = traitsOf(suite)
  const caveat = feature === 'basic' ? '' : t(SCHEMES[scheme])
  const purpose = t(
    'A classic suite is a published design, here for comparison, and needs a fast local network.',
  )
  return `${purpose} ${t(FEATURES[feature].description)} ${caveat}`
}
