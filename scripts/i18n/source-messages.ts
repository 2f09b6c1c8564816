// Reads the messages out of the source code, for the test of the catalogues and for `npm run messages`.
import { globSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import ts from 'typescript'

const ROOT = fileURLToPath(new URL('../../', import.meta.url))
const SOURCES = '{apps/web,packages/client,packages/protocol,packages/he-wasm}/src/**/*.{ts,tsx}'
const MARKERS = ['t', 'tx', 'phrase']
const SHOWN_ATTRIBUTES = ['aria-label', 'title', 'placeholder', 'alt', 'label', 'face', 'cancel', 'confirm']
const NEVER_TRANSLATED = ['Sotto', 'CSV', 'JSON']

export interface SourceMessages {
  /** Each message, with the first file that uses it. */
  messages: Map<string, string>
  /** Text that a page would show without asking for its translation. */
  unmarked: string[]
}

export function readSourceMessages(): SourceMessages {
  const found: SourceMessages = { messages: new Map(), unmarked: [] }
  const files = globSync(SOURCES, { cwd: ROOT }).filter((file) => !file.includes('.test.'))
  for (const file of files.sort()) {
    const visit = (node: ts.Node): void => {
      const [message, bare] = [markedIn(node), shownIn(node)?.trim() ?? '']
      if (message !== undefined && !found.messages.has(message)) found.messages.set(message, file)
      if (/\p{L}{2}/u.test(bare) && !NEVER_TRANSLATED.includes(bare)) found.unmarked.push(`${file}: ${bare}`)
      node.forEachChild(visit)
    }
    visit(ts.createSourceFile(file, readFileSync(ROOT + file, 'utf8'), ts.ScriptTarget.Latest, true))
  }
  return found
}

const isMarker = (node: ts.Node): node is ts.CallExpression =>
  ts.isCallExpression(node) && MARKERS.includes(node.expression.getText())

function markedIn(node: ts.Node): string | undefined {
  return ts.isStringLiteralLike(node) && isMarker(node.parent) ? node.text : undefined
}

function shownIn(node: ts.Node): string | undefined {
  if (ts.isJsxText(node)) return node.text
  const isTemplate = ts.isTemplateExpression(node)
  if (!isTemplate && !ts.isStringLiteralLike(node)) return undefined
  const text = isTemplate ? [node.head, ...node.templateSpans.map(({ literal }) => literal)] : [node]
  let { parent } = node as ts.Node
  while (ts.isConditionalExpression(parent) || isFallback(parent) || ts.isJsxExpression(parent))
    ({ parent } = parent)
  const isShown =
    ts.isJsxElement(parent) ||
    ts.isJsxFragment(parent) ||
    (ts.isJsxAttribute(parent) && SHOWN_ATTRIBUTES.includes(parent.name.getText())) ||
    (isMarker(parent) && parent !== node.parent) ||
    (isMarker(parent) && isTemplate) ||
    (ts.isNewExpression(parent) &&
      parent.expression.getText() === 'UserError' &&
      parent.arguments![0] !== node)
  return isShown ? text.map((part) => part.text).join('…') : undefined
}

const isFallback = (node: ts.Node): boolean =>
  ts.isBinaryExpression(node) && ['&&', '||', '??'].includes(node.operatorToken.getText())
