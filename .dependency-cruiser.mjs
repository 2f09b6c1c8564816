const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to })
const IO =
  '^(node:)?(fs|net|dgram|http|https|timers|child_process)($|/)|/src/(adapters|transport|node)/|/(mediasoup|fastify|ws)/'

/**
 * Rules by which each layer in `folder` imports, of all that is in `scope`, only itself and the layers after it.
 * Layers in a nested list are side by side, and do not import each other.
 */
function layers(name, folder, order, scope = folder) {
  const comment = `In ${folder}, imports run one way: ${order.join(' → ')}`
  return order.flatMap((level, i) =>
    [level].flat().map((layer) => {
      const allowed = [layer, ...order.slice(i + 1).flat()].map((path) => `^${folder}${path}`)
      return rule(
        `${name}-layers`,
        comment,
        { path: `^${folder}${layer}` },
        { path: `^${scope}`, pathNot: allowed },
      )
    }),
  )
}

/** The layers of docs/architecture.md. A package's top-level files are above all of its layers. */
const CLIENT = ['features/', 'session/', 'media/', 'transport/', ['crypto/', 'runtime/']]
const SESSION = ['visit/', 'failover/', ['leader/', 'member/'], '[^/]+$']
const SERVER = ['admission/', 'cluster/', 'features/', 'meeting/', 'mixing/', 'common/']
const PROTOCOL = [['files/', 'lines/', 'polls/'], ['session/', 'masks/'], 'wire/']
const HE_WASM = ['offline/', ['member/', 'mixer/'], 'params/', 'params/rlwe/']

export default {
  forbidden: [
    ...layers('client', 'packages/client/src/', CLIENT, 'packages/client/'),
    ...layers('session', 'packages/client/src/session/', SESSION),
    ...layers('server', 'apps/sfu-mixer/src/core/', SERVER, 'apps/sfu-mixer/'),
    ...layers('protocol', 'packages/protocol/src/', PROTOCOL),
    ...layers('he-wasm', 'packages/he-wasm/src/', HE_WASM),
    rule(
      'server-holds-no-key',
      'By no chain of imports may the server reach code that handles keys or plaintext.',
      { path: '^(apps/sfu-mixer/src|packages/he-wasm/src/mixer)/' },
      { path: '^packages/(he-wasm/src/(member|offline)|client|audio)/', reachable: true },
    ),
    rule(
      'seal-stays-in-the-suites',
      "Only the suites call node-seal, and they check a peer's bytes first.",
      { path: '^(apps|packages)/', pathNot: '^packages/he-wasm/src/' },
      { path: 'node_modules/node-seal/' },
    ),
    rule(
      'elgamal-stays-offline',
      'It cannot keep real time, so nothing that takes part in a meeting may load it.',
      { path: '^(apps/(sfu-mixer|web)|packages/client)/src/' },
      { path: '^packages/he-wasm/src/offline/|node_modules/mcl-wasm/', reachable: true },
    ),
    rule(
      'elgamal-mixer-holds-no-key',
      "Its evaluator keeps a server's rule, though no server runs it.",
      { path: '^packages/he-wasm/src/offline/elgamal/[^/]+$' },
      { path: '^packages/he-wasm/src/(member|offline/elgamal/member)/', reachable: true },
    ),
    rule(
      'leaves-stand-alone',
      'The protocol and the DSP import nothing else of ours.',
      { path: '^packages/(protocol|audio)/src/' },
      { path: '^(apps|packages)/', pathNot: '^packages/$1/' },
    ),
    rule(
      'packages-below-apps',
      "A package never imports an app, except that the library's server entry publishes the server.",
      { path: '^packages/', pathNot: '^packages/sotto/src/server\\.ts$' },
      { path: '^apps/' },
    ),
    rule(
      'cores-do-no-io',
      'Cores are given their input and the time.',
      {
        path: '^(apps/sfu-mixer/src/core|packages/client/src/(session|features|media|crypto)|packages/(audio|protocol)/src)/',
      },
      { path: IO, dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'server-features-attach-once',
      'Only server.ts and testing.ts import a feature. The rest knows it as an interface.',
      { path: '^apps/sfu-mixer/src/', pathNot: '/(lines|polls)/|/src/(server|testing)\\.ts$' },
      { path: '^apps/sfu-mixer/src/.*/(lines|polls)/' },
    ),
    rule(
      'lines-and-polls-stand-apart',
      'Neither feature imports the other, in any package.',
      { path: '^(?:apps|packages)/.*/(lines|polls)/' },
      { path: '^(apps|packages)/.*/(lines|polls)/', pathNot: '/$1/' },
    ),
    rule(
      'client-features-attach-once',
      "Only the files that attach features may import from a feature's folder.",
      {
        path: '^packages/client/src/',
        pathNot: '/src/(features/\\w+/|features/(worker-features|features)\\.ts$|testing\\.ts$)',
      },
      { path: '^packages/client/src/features/\\w+/' },
    ),
    rule(
      'features-stand-apart',
      'No feature imports another.',
      { path: '^(?:packages/client|apps/web)/src/features/(\\w+)/' },
      { path: '^(packages/client|apps/web)/src/features/\\w+/', pathNot: '/src/features/$1/' },
    ),
    rule(
      'state-below-ui',
      'Only the UI knows the UI.',
      { path: '^apps/web/src/(state|audio|workers)/' },
      { path: '^apps/web/src/ui/' },
    ),
    rule(
      'app-features-attach-once',
      "Only an app's entry point imports from a feature's folder.",
      {
        path: '^apps/(web|cli)/src/',
        pathNot: '/src/(features/|polls/|main\\.tsx?$|testing\\.ts$)',
      },
      { path: '^apps/(web/src/features|cli/src/polls)/' },
    ),
    rule(
      'product-needs-no-tests',
      'Testing entries, the testbed and the benchmarks are for tests alone.',
      { path: '^(apps|packages|scripts)/', pathNot: '/testing\\.ts$' },
      { path: '^(testbed|e2e|bench)/|^(apps|packages)/.*/testing\\.ts$' },
    ),
    rule(
      'no-deep-imports',
      'Tests and benchmarks import a package by its name. Its /testing entry has the internals that they need.',
      { path: '^(testbed|e2e|bench)/' },
      { path: '^(apps|packages)/', dependencyTypesNot: ['aliased-workspace'] },
    ),
    rule('no-cycles', 'Layers run one way.', {}, { circular: true }),
    rule(
      'resolvable',
      'An import that cannot be followed could hide a breach.',
      {},
      { couldNotResolve: true },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^(apps|packages)/[^/]+/(dist|kernel|test)/|^(apps|packages)/.*\\.test\\.ts$' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
}
