/** Names that look alike count as one. */
export const normalizeName = (name: string): string =>
  name
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}\p{So}]/gu, '')
    .toLowerCase()
