import type { Random } from '../random.ts'

// prettier-ignore
const ODD_TEXT = [
  ' ', '\t', '\n', '\r', '\r\n', '\u2028', '\u00a0', '\0', '\u001b[2J', '\u0085',
  '\u200b', '\u00ad', '\ufeff', '\u3164', '\u202e', '\u2066', '\u0301', '\ud800', '\udc00', '👩‍⚖️', '李', 'ſ', '\u212a',
  '\n> ', '=\r\n', '#', '%', '%23', '25', '%20', '%E2%80', '?', '&', '=', '/', '/join', 'https://', 'a.', '.', ':', '@',
  '"', '\\', '\\u', '[', ']', '{"a":', '}', ',', '<', '(', '|', '*', '-', '0', 'a', 'F', '1e999', '__proto__',
]

type Mutation = (text: string, at: number, random: Random) => string

const spliced = (text: string, at: number, removed: number, added: string): string =>
  text.slice(0, at) + added + text.slice(at + removed)

/** Occasionally thousands, to expose a regular expression that backtracks. */
const repeats = (random: Random): number => random.size(random.oneIn(30) ? 13 : 3)

const MUTATIONS: Mutation[] = [
  (text, at) => text.slice(0, at),
  (text, at, random) => spliced(text, at, random.size(4), ''),
  (text, at, random) => spliced(text, at, 0, random.pick(ODD_TEXT)),
  (text, at, random) => spliced(text, at, 1, text.charAt(random.below(text.length))),
  (text, at, random) => spliced(text, at, 1, String.fromCharCode(random.size(16))),
  (text, at, random) => spliced(text, at, 0, random.pick(ODD_TEXT).repeat(repeats(random))),
  (text, at, random) => spliced(text, at, 0, text.slice(at, at + random.size(4)).repeat(repeats(random))),
]

export function mutateText(sample: string, random: Random): string {
  let text = sample
  for (let left = random.size(2); left > 0; left--)
    text = random.pick(MUTATIONS)(text, random.below(text.length + 1), random)
  return text
}
