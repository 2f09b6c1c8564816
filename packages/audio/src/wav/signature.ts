import { ByteReader } from './byte-reader.ts'
import { headerCutShort, WavError } from './error.ts'

const SIGNATURE_BYTES = 12
const ID3_HEADER_BYTES = 10
const CONTAINERS = ['RIFF', 'RIFX', 'RF64', 'BW64']

const OTHER_FORMATS: [signature: RegExp, name: string][] = [
  [/^fLaC/, 'a FLAC'],
  [/^OggS/, 'an Ogg'],
  [/^.{4}ftyp/s, 'an MP4'],
  [/^FORM.{4}AIF[FC]/s, 'an AIFF'],
  [/^RIFF.{4}AVI /s, 'an AVI'],
  [/^riff\.\x91/, 'a Wave64'],
  [/^caff/, 'a Core Audio'],
  [/^\.snd/, 'a Sun AU'],
  [/^#!AMR/, 'an AMR'],
  [/^.E\xdf\xa3/, 'a WebM or Matroska'],
  [/^0&\xb2u/, 'a Windows Media'],
  [/^\xff[\xf0\xf1\xf8\xf9]/, 'an AAC'],
  [/^\xff[\xe2\xe3\xf2\xf3\xfa\xfb]/, 'an MP3'],
]

/** Checks that this is a WAV file, and returns its chunks in the byte order that it declares. */
export function openWav(file: Uint8Array): ByteReader {
  if (file.length === 0) throw new WavError('The file is empty.')
  const untagged = withoutId3Tags(file)
  const signature = String.fromCharCode(...untagged.subarray(0, SIGNATURE_BYTES))
  const container = signature.slice(0, 4)

  if (CONTAINERS.includes(container)) {
    if (signature.length < SIGNATURE_BYTES) throw headerCutShort()
    // The length in between is ignored: it is wrong too often, and the file's own length is known.
    if (signature.endsWith('WAVE'))
      return new ByteReader(untagged, container !== 'RIFX').slice(SIGNATURE_BYTES)
  }

  const other = OTHER_FORMATS.find(([pattern]) => pattern.test(signature))
  if (other) throw new WavError(`This is ${other[1]} file. Convert it to WAV.`)
  throw new WavError('This is not a WAV file, nor audio of any other known kind.')
}

function withoutId3Tags(file: Uint8Array): Uint8Array {
  const bytes = new ByteReader(file, false)
  let at = 0
  while (bytes.text(at, 3) === 'ID3' && at + ID3_HEADER_BYTES <= bytes.length) {
    // ID3v2 keeps seven bits of the length in each of four bytes.
    const length = [6, 7, 8, 9].reduce((sum, i) => sum * 128 + (bytes.u8(at + i) & 0x7f), 0)
    const hasFooter = (bytes.u8(at + 5) & 0x10) !== 0
    at += ID3_HEADER_BYTES + length + (hasFooter ? ID3_HEADER_BYTES : 0)
    while (file[at] === 0) at++
  }
  return file.subarray(at)
}
