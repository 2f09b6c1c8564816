import { expect, test } from 'vitest'
import { readNumber, writeNumber } from './numbers.ts'

test.each([
  ['de', '1,5', 1.5],
  ['de', '1.500', 1500],
  ['de', '-1.234,50', -1234.5],
  ['de', '2,', 2],
  ['en', ' 1,500.25 ', 1500.25],
  ['en', '.5', 0.5],
  ['en', '100', 100],
  ['en', '-0', 0],
  ['en', '+007', 7],
  ['en-IN', '12,34,567', 1_234_567],
  ['es', '1.500', 1500],
  ['fr', '1 500,5', 1500.5],
  ['de-CH', "1'500.5", 1500.5],
  ['sv', '−3', -3],
  ['ar-EG', '١٢٫٥', 12.5],
  ['ar-EG', '12.5', 12.5],
  ['ja', '１２．５', 12.5],
])('in %s, “%s” is %d', (locale, text, value) => {
  expect(readNumber('It', text, locale)).toBe(value)
})

test.each([
  ['en', '1,5'],
  ['en', '0,500'],
  ['en', '12,34,567'],
  ['en', '1.2.3'],
  ['en', '1 5'],
  ['en', '1e3'],
  ['en', '0x10'],
  ['en', '5²'],
  ['en', '1½'],
  ['en', '-'],
  ['de', '1.5'],
  ['fr', '1.500'],
])('in %s, “%s” is refused', (locale, text) => {
  expect(() => readNumber('The weight', text, locale)).toThrow(/^The weight is not a number .* 1[.,]5\.$/)
})

test('a blank is not zero, and no digit is dropped', () => {
  expect(() => readNumber('It', ' ')).toThrow('It is blank.')
  expect(() => readNumber('It', '9007199254740993')).toThrow('It has too many digits.')
})

test.each(['en', 'de', 'fa', 'he', 'bn', 'sv'])('in %s, what is written reads back', (locale) => {
  for (const value of [0, -2.5, 0.1, 1e-9, 1e12, 1234.5678])
    expect(readNumber('It', writeNumber(value, locale), locale)).toBe(value)
})
