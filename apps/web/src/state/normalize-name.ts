/** Drops case, accents, spaces and punctuation, so that names that look alike compare as equal. */
export const normalizeName = (name: string): string =>
  name
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}\p{So}]/gu, '')
    .toLowerCase()
