/** The forms in which a secret might leak: raw, and as text in the usual encodings, at any alignment. */
export function encodingsOf(secret: Uint8Array | string): Buffer[] {
  const raw = Buffer.from(secret)
  const base64 = [0, 1, 2].flatMap((skip) =>
    (['base64', 'base64url'] as const).map((encoding) => raw.subarray(skip).toString(encoding).slice(0, -4)),
  )
  const wide = typeof secret === 'string' ? [Buffer.from(secret, 'utf16le')] : []
  return [raw, ...wide, ...[raw.toString('hex'), raw.join(), ...base64].map((text) => Buffer.from(text))]
}
