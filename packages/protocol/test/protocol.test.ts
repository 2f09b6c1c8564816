import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  sanitizeSingleLine,
  ClientMessage,
  decodeFrame,
  decodeMessage,
  encodeFrame,
  encodeMessage,
  formatInvite,
  Knock,
  LIMITS,
  meetingIdOf,
  nameProblem,
  pack,
  packPadded,
  parseInvite,
  ServerMessage,
  Status,
  unpackPadded,
} from '../src/index.ts'
import { hasHonestLengths } from '../src/wire/msgpack-lengths.ts'
import vectors from '../vectors.json' with { type: 'json' }

const hex = (text) => Uint8Array.from(Buffer.from(text, 'hex'))

describe('invite links', () => {
  const { link, hostKey, secret } = vectors.invite
  const invite = {
    appUrl: 'https://meet.example/sotto/',
    meeting: meetingIdOf(hex(hostKey)),
    secret: hex(secret),
  }

  const [page, token] = link.split('#')
  const bare = link.replace('https://', '')
  const inToken = (gap) => `${link.slice(0, 60)}${gap}${link.slice(60)}`
  const safeLink = `https://eur01.safelinks.example/?url=${encodeURIComponent(link)}&data=05%7C02&reserved=0`

  test('match the vector', () => {
    expect(formatInvite(invite)).toBe(link)
    expect(parseInvite(link)).toEqual(invite)
  })

  test.each([
    ['a full stop', `${link}.`],
    ['brackets', `(<${link}>)`],
    ['a query before the fragment', link.replace('#', '?utm_source=mail#')],
    ['a query after the fragment', `${link}?utm_source=mail`],
    ['a line break', `${link.slice(0, 60)}\r\n ${link.slice(60)}`],
    ['words around it', `Join us: ${link} at noon`],
    ['capitals', link.replace(/#.*/, (token) => token.toUpperCase())],
    ['a bracket at the end', `${link})`],
    ['a link in its query', `Here: ${page}?from=https://mail.example/inbox#${token}`],
    ['zero-width characters', link.replace(/[/.#g]/g, '$&\u200b\u2060\ufeff')],
    ['soft hyphens', link.replace(/e/g, 'e\u00ad')],
    ['marks of direction', `\u202a${link}\u202c`],
    ['quoted-printable', link.replace(/.{5}/g, '$&=\r\n')],
    ['quoting', `> > Join us:\n> > ${link.replace(/.{30}/g, '$&\n> > ')}\n> > Ana`],
    ['quoting, pasted into one line', `> ${inToken(' > ')}`],
    ...['%20', '%0D%0A', '%0A%3E%20', '=%0A', '%E2%80%8B', '%c2%ad', '%C2%A0'].map((gap) => [
      `${gap} in the token`,
      inToken(gap),
    ]),
    ['a broken escape after it', `${link}%E2%8`],
    ['Markdown', `[Join **us**](${link} "at noon")`],
    ['Markdown with a shortened label', `[${link.slice(0, 50)}…](${link})`],
    ['bold type', `**${link}**`],
    ["Slack's form", `<${link}|${bare.slice(0, 40)}…>`],
    ['HTML', `<a href="${link}">Join</a>`],
    ['another link before it', `Agenda: https://docs.example/a?b=c#d and then ${link}`],
    ['another link on the line before', `https://docs.example\n${link}`],
    ['another link with no space between', `https://docs.example/a,${link}`],
    ["another product's join page before it", `https://other.example/join?id=3\n${link}`],
    ['an escaped # in another link', `https://social.example/?q=%23${'agenda '.repeat(12)}${link}`],
    ['a copy that was cut short before it', `${link.slice(0, -9)} sorry, I meant ${link}`],
    ['a missing scheme', bare],
    ['a missing scheme, after words', `Coming? Join us at ${bare}`],
    ['a missing scheme, after another link', `https://docs.example/agenda\n${bare}`],
    ['a slash after join', `${page}/#${token}`],
    ['a slash and a query', `${page}/?x#${token}`],
    [
      'a redirect that leaves the fragment alone',
      `https://out.example/?to=${encodeURIComponent(page)}#${token}`,
    ],
    ['as much text as is allowed', `${link} `.padEnd(LIMITS.linkLength, 'x')],
  ])('survive %s', (_, delivered) => {
    expect(parseInvite(delivered)).toEqual(invite)
  })

  test('survive a quoted line break anywhere after the scheme', () => {
    for (let at = 'https://'.length; at < link.length; at++)
      expect(parseInvite(`> ${link.slice(0, at)}\r\n> ${link.slice(at)}`)).toEqual(invite)
  })

  test.each([
    ['http://localhost:8080/join', 'http://localhost:8080/'],
    ['http://[::1]:8080/join', 'http://[::1]:8080/'],
    ['at localhost:8080/join', 'https://localhost:8080/'],
    ['at münchen.example/join', 'https://xn--mnchen-3ya.example/'],
    ['https://join.example/join/join', 'https://join.example/join/'],
    ['https://meet.\nsotto.example/join', 'https://meet.sotto.example/'],
    ['https://meet.example/join?(https://other.example/join', 'https://meet.example/'],
  ])('find the app of %j', (address, appUrl) => {
    expect(parseInvite(`${address}#${token}`)).toEqual({ ...invite, appUrl })
  })

  test('over the limit are refused, with the limit', () => {
    expect(() => parseInvite(link.padEnd(LIMITS.linkLength + 1))).toThrow(/at most 4000 characters/)
  })

  test.each([
    ['incomplete', link.slice(0, 25)],
    ['incomplete', bare.split('#')[0]],
    ['incomplete', `${link.slice(0, -9)} see you all at noon`],
    ['incomplete', `${page}#https://other.example/join#${token}`],
    ['exposed', safeLink],
    ['exposed', safeLink.replace(/.{72}/g, '$&\n> ')],
    ['exposed', `${link}<${safeLink}>`],
    ['exposed', `https://www.search.example/url?q=${encodeURIComponent(safeLink)}`],
    ['exposed', `https://urldefense.example/v2/url?u=https-3A__meet.example_join-23${token}&d=Dw`],
    ['exposed', `https://urldefense.example/v3/__${page}*${token}__;Iw!!`],
    ['not-a-link', token],
    ['incomplete', link.slice(0, -1)],
    ['incomplete', link.split('#')[0]],
    ['exposed', link.replace('#', '%23')],
    ['exposed', link.replace('#', '?x=%2523')],
    ['mistyped', `${link.slice(0, -1)}0`],
    ['not-a-link', 'hello'],
    ['not-a-link', 'javascript:alert(1)'],
  ])('are called %s: %s', (problem, delivered) => {
    expect(() => parseInvite(delivered)).toThrow(expect.objectContaining({ problem }))
  })

  test('never read as another invite when one character changes', () => {
    for (let at = link.indexOf('#') + 1; at < link.length; at++) {
      const changed = link.slice(0, at) + (link[at] === 'a' ? 'b' : 'a') + link.slice(at + 1)
      expect(() => parseInvite(changed)).toThrow(/wrong/)
    }
  })
})

describe('frames', () => {
  test('match the vector', () => {
    const { encoded, body, ...header } = vectors.frame
    expect(encodeFrame({ ...header, body: hex(body) })).toEqual(hex(encoded))
  })

  test('keep their header and body', async () => {
    const frames = fc.record({
      epoch: fc.nat(0xffff_ffff),
      tick: fc.nat(0xffff_ffff),
      sequence: fc.nat(127),
      uplinkLoss: fc.constantFrom(true, undefined),
      arrivalMarginMs: fc.option(fc.integer({ min: -32_767, max: 32_767 }), { nil: undefined }),
      body: fc.uint8Array(),
    })
    await fc.assert(
      fc.property(frames, (frame) => {
        expect(decodeFrame(encodeFrame(frame), frame.body.length)).toEqual(frame)
      }),
    )
  })

  test.each(vectors.badFrames)('fail with $fault: $encoded', ({ encoded, fault }) => {
    expect(decodeFrame(hex(encoded), 2)).toBe(fault)
  })
})

describe('messages', () => {
  test('match the vector', () => {
    const join = { type: 'join', meeting: hex(vectors.join.meeting) }
    expect(encodeMessage(join)).toEqual(hex(vectors.join.encoded))
    expect(decodeMessage(ClientMessage, hex(vectors.join.encoded))).toEqual(join)
  })

  test.each(vectors.badMessages)('fail with $fault: $why', ({ encoded, fault }) => {
    expect(decodeMessage(ClientMessage, hex(encoded))).toBe(fault)
  })

  test('over the limit are not parsed', () => {
    expect(decodeMessage(ClientMessage, new Uint8Array(LIMITS.messageBytes + 1).fill(1))).toBe('size')
  })

  test('that announce more than they hold never reach the decoder, and all that we write does', async () => {
    const bomb = Uint8Array.from({ length: 120_000 }, (_, i) => [0xdc, 0x40, 0][i % 3])
    expect(hasHonestLengths(bomb)).toBe(false)
    await fc.assert(
      fc.property(fc.anything({ withTypedArray: true }), (value) => {
        const packed = pack([value])
        expect(hasHonestLengths(packed)).toBe(true)
        expect(hasHonestLengths(packed.subarray(0, -1))).toBe(false)
      }),
      { numRuns: 1000 },
    )
  })

  test('cannot smuggle a line into SDP', () => {
    const fingerprint = { algorithm: 'sha-256', value: Array(32).fill('ab').join(':') }
    const answer = {
      type: 'media-answer',
      lane: 0,
      iceUser: 'user',
      icePassword: 'word',
      fingerprint,
      candidates: [],
    }
    expect(decodeMessage(ServerMessage, encodeMessage(answer))).toEqual(answer)
    expect(decodeMessage(ServerMessage, encodeMessage({ ...answer, iceUser: 'a\r\nm=audio' }))).toBe(
      'malformed',
    )
  })

  test('of random bytes are refused without a throw', async () => {
    await fc.assert(
      fc.property(fc.uint8Array({ minLength: 1 }), (noise) => {
        expect(decodeMessage(ClientMessage, Uint8Array.of(2, ...noise))).toBe('malformed')
        expect(unpackPadded(Knock, noise)).toBeUndefined()
      }),
      { numRuns: 2000 },
    )
  })

  test('have one size when padded', () => {
    const Counter = Status.pick({ counter: true })
    for (const counter of [0, 0xffff_ffff]) {
      const padded = packPadded({ counter }, 64)
      expect(padded).toHaveLength(64)
      expect(unpackPadded(Counter, padded)).toEqual({ counter })
    }
    expect(() => packPadded('x'.repeat(64), 64)).toThrow(RangeError)
  })
})

describe('names', () => {
  test('keep every script and lose what could mislead', () => {
    expect(sanitizeSingleLine('  Zoë  李\n<b>👩‍⚖️ ')).toBe('Zoë 李 <b>👩‍⚖️')
    expect(sanitizeSingleLine('a\u001b[31m\u202eb')).toBe('a[31mb')
  })

  test('must be visible and short', () => {
    expect(nameProblem('Ana')).toBeUndefined()
    expect(nameProblem(' \u200b\u3164')).toMatch(/Enter a name/)
    expect(nameProblem('x'.repeat(65))).toMatch(/at most 64/)
  })
})
