// Code that is compiled into a library, and that the library's own licence file leaves out.

export interface EmbeddedWork {
  name: string
  /** The name of a file in terms/. Absent if the work's licence requires no text beside a binary. */
  terms?: 'MIT' | 'BSD-3-Clause'
  notice: string
}

const EMSCRIPTEN: EmbeddedWork[] = [
  { name: "Emscripten's runtime", terms: 'MIT', notice: 'Copyright (c) 2010-2014 Emscripten authors' },
  { name: 'musl libc', terms: 'MIT', notice: 'Copyright (c) 2005-2020 Rich Felker, et al.' },
  { name: 'libc++ and libc++abi', notice: 'By the LLVM Project, under Apache-2.0 with the LLVM exception.' },
]

export const EMBEDDED: Record<string, EmbeddedWork[]> = {
  'node-seal': [
    {
      name: 'Microsoft SEAL',
      terms: 'MIT',
      notice: 'Copyright (c) Microsoft Corporation. All rights reserved.',
    },
    { name: 'BLAKE2 and parts of Kyber', notice: 'Included in Microsoft SEAL, under CC0 1.0 Universal.' },
    {
      name: 'Zstandard',
      terms: 'BSD-3-Clause',
      notice: 'Copyright (c) 2016-present, Facebook, Inc. All rights reserved.',
    },
    { name: 'zlib', notice: 'Copyright (c) Jean-loup Gailly and Mark Adler, under the zlib licence.' },
    ...EMSCRIPTEN,
  ],
  'libopus-wasm': [
    {
      name: 'libopus',
      terms: 'BSD-3-Clause',
      notice:
        'Copyright 2001-2023 Xiph.Org, Skype Limited, Octasic, Jean-Marc Valin, Timothy B. Terriberry, CSIRO, Gregory Maxwell, Mark Borgerding, Erik de Castro Lopo, Mozilla, Amazon',
    },
    ...EMSCRIPTEN,
  ],
  'mcl-wasm': [
    {
      name: 'mcl',
      terms: 'BSD-3-Clause',
      notice: 'Copyright (c) 2015 MITSUNARI Shigeo. All rights reserved.',
    },
  ],
}
