import { formatInvite, LIMITS, parseInvite } from '@sotto/protocol'
import { expect, test } from 'vitest'

const BARE = {
  appUrl: 'https://meet.example/',
  meeting: new Uint8Array(16).fill(1),
  secret: new Uint8Array(20).fill(2),
}
const PERSONAL = { ...BARE, title: 'Pay <talks>', startsAt: 1.9e12, name: 'Zoë', pass: 'ab'.repeat(10) }

test('a link carries the longest title and name through a mail that wraps and quotes it', () => {
  const invite = { ...PERSONAL, title: '語'.repeat(LIMITS.titleLength), name: '語'.repeat(LIMITS.nameLength) }
  const quoted = formatInvite(invite).replace(/.{72}/g, '$&\r\n> ')
  expect(parseInvite(`> ${quoted}\r\n> See you there`)).toEqual(invite)
})

test('a link with nothing to add keeps the first format', () => {
  expect(formatInvite(BARE)).toMatch(/#ae[a-z2-7]{62}$/)
})

test('a personal link that is cut or changed anywhere is refused, and never read as a plain one', () => {
  const link = formatInvite(PERSONAL)
  for (let at = link.indexOf('#') + 1; at < link.length; at++) {
    expect(() => parseInvite(link.slice(0, at))).toThrow('incomplete')
    const changed = link.slice(0, at) + (link[at] === 'a' ? 'b' : 'a') + link.slice(at + 1)
    expect(() => parseInvite(changed)).toThrow(/wrong|incomplete/)
  }
})
