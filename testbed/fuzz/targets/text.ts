import assert from 'node:assert/strict'
import { answerTo, fingerprintIn } from '@sotto/client/testing'
import {
  formatInvite,
  InviteError,
  parseInvite,
  sanitizeMultiline,
  sanitizeSingleLine,
} from '@sotto/protocol'
import { stateless, type Target } from '../fuzzer.ts'
import { mutateText } from '../mutate-text.ts'
import { FINGERPRINT, MEDIA_ANSWER } from '../sample-messages.ts'
import { filled, MEETING } from '../samples.ts'

const INVITE = { appUrl: 'https://meet.example/sotto/', meeting: MEETING, secret: filled(20) }
const LINK = formatInvite(INVITE)
const DELIVERIES = [
  LINK,
  `Agenda: https://docs.example/a?b#c\nJoin us at ${LINK.replace('https://', '')}.`,
  `> [Join](${LINK.replace(/.{40}/g, '$&\r\n> ')})`,
  `<${LINK.replace('#', '/?x#%20')}|meet.example>`,
  `https://safelinks.example/?url=${encodeURIComponent(LINK)}&data=05`,
]

const TEXTS = ['Zoë 李 👩‍⚖️', ' a\u202eb\t\u001b[31m ', 'One\r\n\r\n\r\ntwo\rthree', '\u200b\u3164']
const UNSAFE = /[^\P{Cc}\n]|[\p{Cs}\u202a-\u202e\u2066-\u2069]/u

const OFFER = [
  'v=0',
  'a=group:BUNDLE 0',
  'm=application 9 UDP/DTLS/SCTP webrtc-datachannel',
  `a=fingerprint:${FINGERPRINT.algorithm} ${FINGERPRINT.value}`,
  'a=setup:actpass',
  'a=mid:0',
  '',
].join('\r\n')
const linesIn = (sdp: string): number => sdp.split(/\r\n?|\n/).length
const ANSWER_LINES = linesIn(answerTo(OFFER, MEDIA_ANSWER))

const cleaner = (name: string, clean: (text: string) => string): Target =>
  stateless({
    name,
    next: (random) => mutateText(random.pick(TEXTS), random),
    feed(text) {
      const cleaned = clean(text)
      assert.doesNotMatch(cleaned, UNSAFE)
      // The writer signs a sanitised name and the reader sanitises it again, which must change nothing.
      assert.equal(clean(cleaned), cleaned)
      return cleaned !== ''
    },
  })

export const TEXT_TARGETS: Target[] = [
  stateless({
    name: 'parseInvite',
    refusal: InviteError,
    next: (random) => mutateText(random.pick(DELIVERIES), random),
    feed(text) {
      const { appUrl, meeting, secret } = parseInvite(text)
      assert.deepEqual([meeting, secret], [INVITE.meeting, INVITE.secret])
      assert.match(new URL('join', appUrl).protocol, /^https?:$/)
      return true
    },
  }),
  cleaner('cleanLine', sanitizeSingleLine),
  cleaner('cleanText', sanitizeMultiline),
  stateless({
    name: 'SDP offer',
    next: (random) => mutateText(OFFER, random),
    feed(offer) {
      assert.equal(linesIn(answerTo(offer, MEDIA_ANSWER)), ANSWER_LINES)
      return fingerprintIn(offer).value !== ''
    },
  }),
]
