const KiB = 1024
const MiB = 1024 * KiB

export const POLL_LIMITS = {
  /** The most is a count of ballots, so it includes proxies. A show of hands needs only one voter. */
  voters: { least: 3, most: 512 },
  /** The proxies that one person holds. */
  proxies: 100,
  trustees: { least: 3, most: 8 },
  options: { least: 2, most: 16 },
  candidates: { least: 2, most: 32 },
  questionLength: 200,
  optionLength: 60,
  /** The weight of the whole roll. */
  totalWeight: 1e9,
  /** The absolute value of either end of a range. */
  magnitude: 1e12,
  /** The steps from one end of a range to the other. It is enough for whole numbers in the widest range. */
  steps: 2 ** 41 - 1,
  /** Of the fraction of votes that a motion needs. */
  denominator: 1000,
  /** The values in one ballot of an average: a vector's numbers, and four totals. */
  slots: 4096,
  /** The drafts of one meeting. */
  drafts: 100,
  recordBytes: 32 * MiB,
} as const

export const BOARD_LIMITS = {
  /** A meeting's latest boards are kept, so that a slow device can finish one poll while the next begins. */
  boards: 2,
  boardBytes: 96 * MiB,
  /** The largest real post is a ballot of an average. */
  postBytes: 100 * KiB,
  attachmentBytes: 2 * KiB,
  attachmentsPerMessage: 32,
  /** What the server sends in one page, unless a single post is larger. */
  pageBytes: 96 * KiB,
  postsPerPage: 128,
} as const
