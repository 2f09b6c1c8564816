import { execFileSync } from 'node:child_process'

/** A process and all its descendants, each with its resident memory in megabytes. */
export function processTree(root) {
  const all = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=,comm='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, kib, name]) => ({ pid: +pid, parent: +parent, megabytes: (kib * 1024) / 1e6, name }))
  const tree = all.filter(({ pid }) => pid === root)
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid))
  return tree
}

export function megabytesOf(processes) {
  return Math.round(processes.reduce((sum, { megabytes }) => sum + megabytes, 0))
}
