import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { spawnServer } from '../../../../testbed/processes/sotto-server.ts'
import { readVector } from '../../src/polls/csv/read-vector.ts'

const folder = mkdtempSync(join(tmpdir(), 'sotto-'))
afterAll(() => rmSync(folder, { recursive: true }))

let files = 0
function file(content) {
  const path = join(folder, `${++files}.csv`)
  writeFileSync(path, content)
  return path
}

function average(...args) {
  const child = spawn(process.execPath, [
    fileURLToPath(new URL('../../src/main.ts', import.meta.url)),
    'average',
    ...args,
  ])
  const run = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (run[stream] += text))
  onTestFinished(() => child.kill())
  return Object.assign(run, { done: once(child, 'close').then(([status]) => ({ ...run, status })) })
}

describe('files of numbers', () => {
  const WANTED = [1234.5, -0.25, 7]
  test.each([
    ['one column', '1234.5\n-0.25\n7\n'],
    ['every cell quoted', '"Name","Pay"\n"A","1234.5"\n"B","-0.25"\n"C","7"\n'],
    ['one row', '1234.5,-0.25,7'],
    ['Excel’s UTF-8, with a heading and empty rows', '\ufeffPay\r\n"1,234.50"\r\n-0.25\r\n7\r\n\r\n,\r\n'],
    [
      'Excel’s Unicode text',
      Buffer.from('\ufeffName\tPay\r\nZoë\t1234.5\r\nB\t-0.25\r\nC\t7\r\n', 'utf16le'),
    ],
    [
      'German, in a Windows code page',
      Buffer.from('Name;Größe\r\nA;1.234,50\r\nB;-0,25\r\nC;7\r\n', 'latin1'),
    ],
    ['German, in one column', 'Wert\n1234,5\n-0,25\n7\n'],
    ['German, in one row', '1234,5;-0,25;7\n'],
    ['French money', 'sep=;\nPaie\n1\u202f234,50 €\n\u22120,25 €\n7,00 €\n'],
    ['Swiss', "1'234.50\n-.25\n+7.\n"],
    ['accounting', 'Pay\n" $1,234.50 "\n $(0.25)\n $7.00 \n'],
    ['scientific, and per cent', '1.2345E+03\r-25%\r7\r'],
    ['a title above the headings', 'Survey of 2030,\n,\nName,Pay\n"Doe, A",1234.5\nB,-0.25\nC,7\n'],
    ['a title above a short table', 'Survey of 2030\nPay;1,234.5;-0.25;7\n'],
    ['tabs, with semicolons in the labels', 'A; B; C\t1234.5\nD; E; F\t-0.25\nG; H; I\t7\n'],
    ['a row with a label', 'Name,Jan,Feb,Mar\nPay,1234.5,-0.25,7,\n'],
    ['a row under a title, both padded', 'Survey,,,,\n1234.5,-0.25,7,,\n'],
    ['a row that begins at B2', ',,,,\n,1234.5,-0.25,7,\n'],
    ['a row above padded empty rows', '1234,5;-0,25;7;\n;;;\n'],
    ['a padded column', '1234.5,,\n-0.25,,\n7,,\n,,\n'],
    ['a column that begins at B2', ',,\n,1234.5,\n,-0.25,\n,7,\n'],
    ['a column above empty lines', '1234.5\n-0.25\n7\n\n\n'],
    ['labels, set apart from their title', 'Survey,\n,\nA,1234.5\nB,-0.25\nC,7\n'],
    ['semicolons in a cell of another column', 'Name,Pay,Weeks\nA,1234.5,1;2\nB,-0.25,3;4\nC,7,5;6\n'],
    ['the same under a title, with bars', 'Survey\nName,Pay,Weeks\nA,1234.5,1|2\nB,-0.25,3|4\nC,7,5|6\n'],
    ['semicolons in the last row only', 'A,1234.5,no\nB,-0.25,no\nC,7,5;6\n'],
    ['titles with commas above German', 'Survey, north\nPay, net\nName;Pay\nA;1234,5\nB;-0,25\nC;7,0\n'],
  ])('%s', async (_, content) => {
    expect(await readVector(file(content), {})).toEqual(WANTED)
  })

  test.each([
    [',-0.25,7', 1, 1],
    ['1234.5,-0.25,\n', 1, 3],
    ['1234.5,,7', 1, 2],
    [';-0,25;7\r\n', 1, 1],
    ['1234.5\t-0.25\t\n', 1, 3],
    ['5,', 1, 2],
    ['Pay,,-0.25,7', 1, 2],
    ['Survey\n1234.5,-0.25,\n', 2, 3],
    ['Survey,,,\n,-0.25,7,\n', 2, 1],
    ['Survey,,,\nPay,,-0.25,7\n', 2, 2],
    ['\n-0.25\n7\n', 1, 1],
    ['""\n-0.25\n7\n', 1, 1],
    [',\n-0.25,\n7,\n', 1, 1],
    ['1234.5\n-0.25\n""\n', 3, 1],
    ['Pay\n1234.5\n-0.25\n""\n', 4, 1],
    ['A,\nB,-0.25\nC,7\n', 1, 2],
    ['A,1234.5\nB,-0.25\nC,\n', 3, 2],
  ])('a missing number is named by its cell: %j', async (content, row, column) => {
    await expect(readVector(file(content), {})).rejects.toThrow(
      `row ${row}: a number is missing in column ${column}.`,
    )
  })

  test('--column and --decimal settle what a file leaves open', async () => {
    const table = file('Year,Pay\n2029,1\n2030,2\n')
    expect([await readVector(table, { column: 'pay' }), await readVector(table, { column: '1' })]).toEqual([
      [1, 2],
      [2029, 2030],
    ])
    expect(await readVector(file('"1,234"\n"5,678"\n'), { decimal: '.' })).toEqual([1234, 5678])
    expect(await readVector(file('Item,2024\n# of members,1\nB,2\n'), { column: '2024' })).toEqual([1, 2])
    expect(await readVector(file('Name,Score,Weeks\na,7,1;2\nb,9,3;4\n'), {})).toEqual([7, 9])
    expect(await readVector(file('Score\n1,5\n2,5\n'), {})).toEqual([1.5, 2.5])
    expect(await readVector(file('100,200,300'), {})).toEqual([100, 200, 300])
    expect(await readVector(file('1,5\n2,5\n'), { decimal: ',' })).toEqual([1.5, 2.5])
  })

  test.each([
    ['Pay\n1\nn/a\n3\n', 'row 3: "n/a" is not a number'],
    ['Pay\n1\n#DIV/0!\n3\n', 'row 3: "#DIV/0!" is not a number'],
    ['Pay\n#N/A\n2\n3\n', 'row 2: "#N/A" is not a number'],
    ['Name,Pay\nA,\nB,2\nC,3\n', 'row 2: a number is missing'],
    ['Name,Pay\nA,1\nB,\nC,3\n', 'row 3: a number is missing'],
    ['Pay\n""\n2\n3\n', 'row 2: a number is missing'],
    ['Pay\ninf\n2\n3\n', 'row 2: "inf" is not a number'],
    ['Pay\nabout 1\n2\n3\n', 'row 2: "about 1" is not a number'],
    ['1\n\n3\n', 'row 2: a number is missing'],
    ['Name,Pay\nA,1\nB,2\nTotal,3\n', 'row 4 looks like a total'],
    [
      'Year,Pay\n2029,1\n2030,2\n',
      'row 2: it has numbers in more than one column. Choose one with --column: "Year", "Pay"',
    ],
    ['A;1.234\nB;5.678\n', 'row 1: "1.234" could be 1.234 or 1234'],
    ['1,5\n2,5\n', 'could be one number or two'],
    [',5', 'could be one number or two'],
    ['A;1.5\nB;2,5\n', 'row 2: "2,5" is not a number with "." as its decimal mark'],
    ['1\n"2\n3\n', 'row 2: a quotation mark is not closed'],
    ['1\n1e999\n', 'row 2'],
    ['100 200 300', 'could be one number or several'],
    ['1,100.5\n2,200.5\n', 'more than one column'],
    ['#N/A,2,3', '"#N/A" is not a number'],
    ['a,b,c\n1,2,\n', 'row 2: a number is missing'],
    ['Name,Pay\nA,unpaid\nB,2\nC,3\n', 'row 2 has no number'],
    ['Pay\n<0.01\n2\n3\n', 'row 2: "<0.01" is not a number'],
    ['Item,2024\nA,1\nB,2\n', 'row 1: 2024 looks like a heading'],
    ['A,1\nSubtotal,1\nB,2\n', 'row 2 looks like a total'],
    ['', 'it has no numbers'],
    ['PK\x03\x04', 'Save the sheet as CSV'],
    ['1\n'.repeat(100_001), 'more than 100,000'],
  ])('a file that cannot be read says where: %#', async (content, words) => {
    await expect(readVector(file(content), {})).rejects.toThrow(words)
  })
})

test('with several files it gives the plain or weighted average', async () => {
  const paths = ['1\n10\n-7.5\n', '2\n20\n0\n', '6\n90\n1.5\n'].map(file)
  expect(await average(...paths).done).toMatchObject({ status: 0, stdout: '3\n40\n-2\n' })
  const out = join(folder, 'out.json')
  await average(...paths, '--weights', '1,1,2', '--json', '-o', out).done
  expect(JSON.parse(readFileSync(out, 'utf8'))).toMatchObject({
    parties: 3,
    totalWeight: 4,
    averages: [3.75, 52.5, -1.125],
  })
  for (const [words, args] of Object.entries({
    'from 3 to 512 files': paths.slice(1),
    'has 3 numbers, and': [...paths, file('1\n')],
    'one weight for each file': [...paths, '--weights', '1,2'],
  }))
    expect(await average(...args).done).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(words),
    })
})

test('it keeps a copy of an input that is also the output', async () => {
  const paths = ['1\n', '2\n', '3\n'].map(file)
  expect((await average(...paths, '-o', paths[0]).done).status).toBe(0)
  const written = [paths[0], paths[0].replace('.csv', '-2.csv')]
  expect(written.map((path) => readFileSync(path, 'utf8'))).toEqual(['2\n', '1\n'])
})

test('three parties on a real server each learn the weighted average of vectors that take two polls', async () => {
  const server = await spawnServer(0, '--max-load-percent', '1000')
  onTestFinished(() => server.stop())
  const vectors = [0, 1, 2].map((party) =>
    Array.from({ length: 5000 }, (_, i) => ((i * (party + 3)) % 200) - 100),
  )
  const weights = [5, 2, 1]
  const own = (party) => [
    file(vectors[party].join('\n')),
    '--weights',
    String(weights[party]),
    '--name',
    `P${party}`,
  ]
  const host = average(
    ...own(0),
    '--host',
    server.url,
    '--parties',
    '3',
    '--max',
    '100',
    '--max-weight',
    '10',
  )
  const link = await vi.waitUntil(() => /http\S+join#\w+/.exec(host.stderr)?.[0], { timeout: 60_000 })
  const runs = await Promise.all(
    [host, average(...own(1), '--join', link), average(...own(2), '--join', link)].map(({ done }) => done),
  )
  const wanted = vectors[0].map(
    (_, i) => vectors.reduce((sum, vector, party) => sum + vector[i] * weights[party], 0) / 8,
  )
  expect(new Set(runs.map(({ stderr }) => /Poll code: (.*)/.exec(stderr)[1])).size).toBe(1)
  for (const { status, stdout } of runs) {
    expect(status, runs.map(({ stderr }) => stderr).join('\n')).toBe(0)
    expect(stdout.trim().split('\n').map(Number)).toEqual(wanted)
  }
})
