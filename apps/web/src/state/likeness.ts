/** Names that look alike count as one. */
export const likeness = (name: string): string =>
  name
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}\p{So}]/gu, '')
    .toLowerCase()
