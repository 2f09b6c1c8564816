// Features are attached here, and the parts of them that run in workers in worker-features.ts.
import type { FeatureRecord } from '../session/records.ts'
import type { Feature } from '../session/visit/feature.ts'
import { LEADER_ROUTES, type Routes } from '../session/visit/message-router.ts'
import type { FeatureContext } from './feature-context.ts'
import { FilesClient, type FileTransfer } from './files/files-client.ts'
import { LineClient, type LinesView } from './lines/index.ts'
import { PollsClient, type PollView } from './polls/index.ts'

export { checkFileSize, type FileTransfer } from './files/files-client.ts'
export * from './lines/index.ts'
export * from './polls/index.ts'

export interface FeatureViews {
  lines: LinesView
  /** The newest comes last. */
  polls: PollView[]
  /** By the `id` of each file in the chat. */
  files: Record<string, FileTransfer>
}

export interface PersonFeatures {
  /** They have a private line. */
  callable: boolean
}

/** The member's side of every feature. */
export class Features {
  readonly lines: LineClient
  readonly polls: PollsClient
  readonly files: FilesClient
  readonly all: Feature[] = []
  readonly routes: Routes

  constructor(context: FeatureContext, stored: FeatureRecord) {
    this.lines = this.#attach(new LineClient(context))
    this.polls = this.#attach(new PollsClient(context, stored.polls))
    this.files = this.#attach(new FilesClient(context))
    this.routes = { ...LEADER_ROUTES, ...this.lines.routes, ...this.polls.routes, ...this.files.routes }
  }

  get view(): FeatureViews {
    return { lines: this.lines.view, polls: this.polls.view, files: this.files.view }
  }

  get record(): FeatureRecord {
    return { polls: this.polls.stored }
  }

  describePerson(member: number): PersonFeatures {
    return { callable: this.lines.contacts.isCallable(member) }
  }

  #attach<T extends Feature>(feature: T): T {
    this.all.push(feature)
    return feature
  }
}
